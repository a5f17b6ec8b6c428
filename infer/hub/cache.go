package hub

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// cache is one repository's part of the Hugging Face cache. Contents live in blobs, and a snapshot links to
// them under the files' names.
type cache struct {
	blobs, snapshot, locks string
	receipts               []string // where to note that a copy was verified; the first that can be written is used
}

func openCache(r Repo) (cache, error) {
	root, err := cacheRoot()
	if err != nil {
		return cache{}, err
	}
	folder := "models--" + strings.ReplaceAll(r.Name, "/", "--")
	c := cache{
		blobs:    filepath.Join(root, folder, "blobs"),
		snapshot: filepath.Join(root, folder, "snapshots", r.Revision),
		locks:    filepath.Join(root, ".locks", folder),
		receipts: []string{filepath.Join(root, folder, ".verified")},
	}
	// A read-only cache should not be hashed at every start either.
	if own, err := os.UserCacheDir(); err == nil {
		c.receipts = append(c.receipts, filepath.Join(own, "tubelet", "verified"))
	}
	return c, nil
}

func (c cache) entry(f File) string { return filepath.Join(c.snapshot, f.Name) }

// blob is the name that huggingface_hub gives a large file. It names small ones by their Git hash, but looks
// in the snapshot first and so finds ours.
func (c cache) blob(f File) string { return filepath.Join(c.blobs, f.SHA256) }

// lock waits for the sole right to write f, on the lock file that huggingface_hub takes too.
func (c cache) lock(ctx context.Context, f File, progress io.Writer) (io.Closer, error) {
	if err := os.MkdirAll(c.locks, 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(c.locks, f.SHA256+".lock"), flock.SetPermissions(0o666))
	held, err := lock.TryLock()
	if !held && err == nil {
		report(progress, "Waiting for another process that is downloading %s", f.Name)
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	return lock, err
}

// link puts the blob of f into the snapshot.
func (c cache) link(f File) error {
	entry := c.entry(f)
	if err := os.MkdirAll(filepath.Dir(entry), 0o777); err != nil {
		return err
	}
	target, err := filepath.Rel(filepath.Dir(entry), c.blob(f))
	if err != nil {
		return err
	}
	// A link that is right already stays, since another process may be opening it.
	if current, _ := os.Readlink(entry); current == target {
		return nil
	}
	if err := os.RemoveAll(entry); err != nil {
		return err
	}
	if os.Symlink(target, entry) == nil {
		return nil
	}
	// On a file system without links, the layout has the file itself in the snapshot.
	return os.Rename(c.blob(f), entry)
}
