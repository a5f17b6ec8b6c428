// Package hub fetches pinned model files from huggingface.co into the cache that Hugging Face's own
// libraries use, so that each finds what the other has downloaded.
//
// It honours HF_HUB_CACHE, HF_HOME, XDG_CACHE_HOME, HF_ENDPOINT, HF_HUB_OFFLINE and HF_HUB_DOWNLOAD_TIMEOUT.
package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// File is one file of a repository, with what it must contain.
type File struct {
	Name   string
	Size   int64  // bytes
	SHA256 string // lower-case hexadecimal
}

// Repo is a model repository at one commit.
type Repo struct {
	Name     string // owner/name
	Revision string // a full commit hash
	Files    []File
}

// Fetch returns a folder that holds r.Files, downloading those that are missing or damaged and reporting on
// progress, which may be nil. When the cache is whole it needs neither the network nor leave to write there.
// Several processes may fetch at once.
func (r Repo) Fetch(ctx context.Context, progress io.Writer) (dir string, err error) {
	if progress == nil {
		progress = io.Discard
	}
	c, err := openCache(r)
	if err != nil {
		return "", err
	}
	for _, f := range r.Files {
		if err := r.fetch(ctx, c, f, progress); err != nil {
			if ctx.Err() != nil {
				return "", ctx.Err()
			}
			return "", fmt.Errorf("cannot fetch %s of %s: %w; %s, or pass --model DIR with a copy of the model",
				f.Name, r.Name, err, remedy(err, f))
		}
	}
	return c.snapshot, nil
}

func (r Repo) fetch(ctx context.Context, c cache, f File, progress io.Writer) error {
	if ok, err := c.verify(ctx, c.entry(f), f); ok || err != nil {
		return err
	}
	lock, err := c.lock(ctx, f, progress)
	if err != nil {
		return err
	}
	defer lock.Close() //nolint:errcheck // the lock goes with the descriptor in any case

	// Whoever held the lock may have finished the job.
	if ok, err := c.verify(ctx, c.entry(f), f); ok || err != nil {
		return err
	}
	ok, err := c.verify(ctx, c.blob(f), f)
	if err != nil {
		return err
	}
	if !ok {
		if _, err := os.Stat(c.entry(f)); err == nil {
			report(progress, "The cached %s is damaged", f.Name)
		}
		if err := r.download(ctx, c, f, progress); err != nil {
			return err
		}
	}
	return c.link(f)
}

// remedy says what the user can do about err.
func remedy(err error, f File) string {
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Sprintf("make room for %s, set HF_HOME to a folder on another disk", megabytes(f.Size))
	case onDisk(err):
		return "set HF_HOME to a folder that you can write to"
	case errors.Is(err, errOffline):
		return "unset it"
	case errors.Is(err, errEndpoint):
		return "correct it"
	case errors.Is(err, errWrongFile), errors.As(err, &refusal{}):
		return "try again, check your proxy and HF_ENDPOINT"
	default:
		return "check the network and run again to resume"
	}
}

// onDisk tells a fault of the cache from one of the network.
func onDisk(err error) bool {
	var path *fs.PathError
	var link *os.LinkError
	return errors.As(err, &path) || errors.As(err, &link)
}
