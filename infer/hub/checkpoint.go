package hub

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
)

// maxCheckpoint bounds what a server may offer.
const maxCheckpoint = 1 << 30

// Checkpoint is a file that PyTorch would download, and is kept where PyTorch keeps it.
type Checkpoint struct{ URL, SHA256 string }

// Fetch returns the path of a good copy, downloading one if need be.
func (c Checkpoint) Fetch(ctx context.Context, progress io.Writer) (string, error) {
	file, err := c.fetch(ctx, progress)
	if err != nil {
		return "", cmp.Or(ctx.Err(), fmt.Errorf("cannot fetch %s: %w; try again, or pass --model FILE with a copy", c.URL, err))
	}
	return file, nil
}

func (c Checkpoint) fetch(ctx context.Context, progress io.Writer) (string, error) {
	from, err := url.Parse(c.URL)
	if err != nil {
		return "", err
	}
	root, err := expand(cmp.Or(os.Getenv("TORCH_HOME"), filepath.Join(cacheHome(), "torch")))
	if err != nil {
		return "", err
	}
	f, dir := File{Name: path.Base(from.Path), SHA256: c.SHA256}, filepath.Join(root, "hub", "checkpoints")
	file := filepath.Join(dir, f.Name)
	good := func(file string) bool {
		sum, _ := checksum(ctx, file)
		return sum == c.SHA256
	}
	if good(file) {
		return file, nil
	}
	lock, err := cache{locks: dir}.lock(ctx, f, progress)
	if err != nil {
		return "", err
	}
	defer lock.Close() //nolint:errcheck // the lock goes with the descriptor in any case
	if good(file) {
		return file, nil
	}
	if f.Size, err = c.size(ctx); err != nil {
		return "", err
	}
	partial := file + ".incomplete"
	if _, err := (&transfer{url: from, file: f, stall: stallLimit()}).complete(ctx, partial, progress); err != nil {
		return "", err
	}
	if !good(partial) {
		return "", cmp.Or(ctx.Err(), os.Remove(partial), fmt.Errorf("%w (wrong SHA-256) and was deleted", errWrongFile))
	}
	return file, os.Rename(partial, file)
}

func (c Checkpoint) size(ctx context.Context) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, stallLimit())
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodHead, c.URL, nil)
	if err != nil {
		return 0, err
	}
	req.Header.Set("User-Agent", "tubelet")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close() //nolint:errcheck // it has none
	if resp.StatusCode != http.StatusOK || resp.ContentLength < 1 || resp.ContentLength > maxCheckpoint {
		return 0, fmt.Errorf("the server answered %s, with a length of %d", resp.Status, resp.ContentLength)
	}
	return resp.ContentLength, nil
}
