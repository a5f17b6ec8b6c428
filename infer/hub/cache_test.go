package hub

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestCacheRoot(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	for _, c := range []struct{ xdg, home, hub, want string }{
		{"", "", "", "/home/ada/.cache/huggingface/hub"},
		{"/xdg", "", "", "/xdg/huggingface/hub"},
		{"/xdg", "~/hf", "", "/home/ada/hf/hub"},
		{"/xdg", "/hf", "$HOME/models", "/home/ada/models"},
	} {
		t.Setenv("XDG_CACHE_HOME", c.xdg)
		t.Setenv("HF_HOME", c.home)
		t.Setenv("HF_HUB_CACHE", c.hub)
		t.Setenv("HUGGINGFACE_HUB_CACHE", "")
		if got, err := cacheRoot(); got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestSnapshotLinksToBlob(t *testing.T) {
	f := setUp(t, serve)
	f.fetch(t)
	if got, err := os.Readlink(f.entry); got != "../../blobs/"+file.SHA256 {
		t.Errorf("the entry points at %q: %v", got, err)
	}
}

func TestBlobOfAnotherRevisionIsReused(t *testing.T) {
	f := setUp(t, serve)
	write(t, f.blob, weights)
	f.fetch(t)
	f.wantRequests(t)
}

func TestReadOnlyCacheIsUsedAndHashedOnce(t *testing.T) {
	f := setUp(t, serve)
	gitBlob := filepath.Join(f.folder, "blobs", "bbfec752")
	write(t, gitBlob, weights)
	must(t, os.MkdirAll(filepath.Dir(f.entry), 0o755))
	must(t, os.Symlink("../../blobs/bbfec752", f.entry))
	// Permissions do not bind root, but a file where a folder belongs does.
	write(t, filepath.Join(f.folder, ".verified"), nil)
	write(t, filepath.Join(f.folder, "..", ".locks"), nil)

	f.fetch(t)
	wantNoHashing(t, f)
	f.wantRequests(t)
}

func TestDownloadIsNotHashedAgain(t *testing.T) {
	f := setUp(t, serve)
	f.fetch(t)
	wantNoHashing(t, f)
	f.wantRequests(t, "")
}

// wantNoHashing makes a change that only hashing could find, and expects Fetch to pass over it.
func wantNoHashing(t *testing.T, f *fixture) {
	t.Helper()
	info, err := os.Stat(f.entry)
	must(t, err)
	write(t, f.entry, damaged())
	must(t, os.Chtimes(f.entry, time.Time{}, info.ModTime()))
	_, err = repo.Fetch(t.Context(), nil)
	must(t, err)
}

func TestDamageIsMended(t *testing.T) {
	for name, harm := range map[string]func(*testing.T, *fixture){
		"cut short":    func(t *testing.T, f *fixture) { must(t, os.Truncate(f.blob, 1000)) },
		"blob deleted": func(t *testing.T, f *fixture) { must(t, os.Remove(f.blob)) },
		"changed": func(t *testing.T, f *fixture) {
			write(t, f.blob, damaged())
			must(t, os.Chtimes(f.blob, time.Time{}, time.Now().Add(time.Minute)))
		},
		"bad copy in the snapshot": func(t *testing.T, f *fixture) {
			must(t, os.Remove(f.blob))
			must(t, os.Remove(f.entry))
			write(t, f.entry, weights[:10])
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t, serve)
			f.fetch(t)
			harm(t, f)
			f.fetch(t)
			f.wantRequests(t, "", "")
		})
	}
}
