package hub

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// verify reports whether path holds f. A copy is hashed once; after that a receipt vouches for it for as long
// as its size and time of modification stay the same.
func (c cache) verify(ctx context.Context, path string, f File) (bool, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil || info.Size() != f.Size {
		return false, err
	}
	receipt := fmt.Sprintf("%s-%d", f.SHA256, info.ModTime().UnixNano())
	for _, dir := range c.receipts {
		if _, err := os.Stat(filepath.Join(dir, receipt)); err == nil {
			return true, nil
		}
	}
	if sum, err := checksum(ctx, path); sum != f.SHA256 {
		return false, err
	}
	// Having nowhere to write costs only time at the next start.
	for _, dir := range c.receipts {
		if os.MkdirAll(dir, 0o777) == nil && os.WriteFile(filepath.Join(dir, receipt), nil, 0o666) == nil {
			break
		}
	}
	return true, nil
}

func checksum(ctx context.Context, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // only read

	hash := sha256.New()
	for ctx.Err() == nil {
		if _, err := io.CopyN(hash, file, 16<<20); errors.Is(err, io.EOF) {
			return hex.EncodeToString(hash.Sum(nil)), nil
		} else if err != nil {
			return "", err
		}
	}
	return "", ctx.Err()
}
