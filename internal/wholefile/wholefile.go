// Package wholefile writes files that users must never find half written.
package wholefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write leaves the old file in place unless all of the new one was written.
func Write(path string, data []byte, mode fs.FileMode) error {
	f, err := os.CreateTemp(filepath.Dir(path), ".tubelet")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name()) //nolint:errcheck // gone if all went well
	_, err = f.Write(data)
	if err := errors.Join(err, f.Chmod(mode), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// CheckOut finds out, before long work, that its result can be written, and would replace nothing
// but a file of its own kind: one that read accepts.
func CheckOut[T any](path, kind string, read func(string) (T, error)) error {
	if info, err := os.Stat(path); err == nil && (info.Size() > 0 || info.IsDir()) {
		if _, err := read(path); err != nil {
			return fmt.Errorf("--out %s is something other than %s; name a new file", path, kind)
		}
	}
	return CheckFolder(path)
}

// CheckFolder finds out that a file can be made where path is.
func CheckFolder(path string) error {
	probe, err := os.CreateTemp(filepath.Dir(path), ".tubelet")
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", filepath.Dir(path), errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// Stamp is text that changes when a file does.
func Stamp(path string) string {
	if info, err := os.Stat(path); err == nil {
		return fmt.Sprint(path, " ", info.Size(), " ", info.ModTime().UnixNano())
	}
	return path
}
