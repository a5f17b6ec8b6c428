package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

var (
	errOffline   = errors.New("the cache has no good copy and HF_HUB_OFFLINE is set")
	errEndpoint  = errors.New("HF_ENDPOINT is not an http:// or https:// address")
	errWrongFile = errors.New("the download is corrupt")
)

// download replaces the blob of f with a verified copy, carrying on from what an earlier run left.
// The caller holds the lock.
func (r Repo) download(ctx context.Context, c cache, f File, progress io.Writer) error {
	if offline() {
		return errOffline
	}
	base, err := endpoint()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.blobs, 0o777); err != nil {
		return err
	}
	// The disk may not hold a damaged copy as well as a good one.
	if err := os.RemoveAll(c.blob(f)); err != nil {
		return err
	}
	partial := c.blob(f) + ".incomplete"
	for {
		t := transfer{url: base.JoinPath(r.Name, "resolve", r.Revision, f.Name), file: f, stall: stallLimit()}
		resumed, err := t.complete(ctx, partial, progress)
		if err != nil {
			return err
		}
		ok, err := c.verify(ctx, partial, f)
		if err != nil {
			return err
		}
		if ok {
			return os.Rename(partial, c.blob(f))
		}
		if err := os.Remove(partial); err != nil {
			return err
		}
		// The fault may lie in the leftover, so the server gets one chance at the whole file.
		if !resumed {
			return fmt.Errorf("%w (wrong SHA-256) and was deleted", errWrongFile)
		}
	}
}
