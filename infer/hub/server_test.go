package hub

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

var (
	weights = func() []byte {
		data := make([]byte, 2_000_000)
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		return data
	}()
	file = File{Name: "weights.bin", Size: int64(len(weights)), SHA256: fmt.Sprintf("%x", sha256.Sum256(weights))}
	repo = Repo{Name: "acme/tiny", Revision: "0123abcd", Files: []File{file}}
)

// fixture is a hub on loopback and an empty cache.
type fixture struct {
	host        string
	folder      string // the repository's, in the cache
	entry, blob string

	mu     sync.Mutex
	ranges []string // the Range header of each request
}

// setUp answers each request with the next handler, and the rest with the last.
func setUp(t *testing.T, handlers ...http.HandlerFunc) *fixture {
	f := &fixture{}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /acme/tiny/resolve/0123abcd/weights.bin", func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		handler := handlers[min(len(f.ranges), len(handlers)-1)]
		f.ranges = append(f.ranges, r.Header.Get("Range"))
		f.mu.Unlock()
		handler(w, r)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)

	root := t.TempDir()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("HF_HUB_CACHE", root)
	t.Setenv("HF_ENDPOINT", server.URL+"/")
	t.Setenv("HF_HUB_OFFLINE", "")
	t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "")
	f.host = server.Listener.Addr().String()
	f.folder = filepath.Join(root, "models--acme--tiny")
	f.entry = filepath.Join(f.folder, "snapshots", repo.Revision, file.Name)
	f.blob = filepath.Join(f.folder, "blobs", file.SHA256)
	return f
}

func serve(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(weights))
}

func ignoreRange(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(weights) }

func cutShort(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", fmt.Sprint(len(weights)))
	_, _ = w.Write(weights[:1000])
	_ = http.NewResponseController(w).Flush()
}

func stall(w http.ResponseWriter, r *http.Request) {
	cutShort(w, r)
	<-r.Context().Done()
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

// fetch must end with a good copy in the snapshot.
func (f *fixture) fetch(t *testing.T) {
	t.Helper()
	dir, err := repo.Fetch(t.Context(), nil)
	if err != nil || dir != filepath.Dir(f.entry) {
		t.Errorf("Fetch = %q, %v", dir, err)
	}
	if got, err := os.ReadFile(f.entry); !bytes.Equal(got, weights) {
		t.Errorf("the snapshot holds other bytes: %v", err)
	}
}

func (f *fixture) wantRequests(t *testing.T, ranges ...string) {
	t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	if !slices.Equal(f.ranges, ranges) {
		t.Errorf("requests had the ranges %q, want %q", f.ranges, ranges)
	}
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, data, 0o644))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// damaged has the right size and one wrong bit.
func damaged() []byte {
	data := bytes.Clone(weights)
	data[500] ^= 1
	return data
}
