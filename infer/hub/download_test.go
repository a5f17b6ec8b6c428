package hub

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func TestDownloadRecovers(t *testing.T) {
	type handlers = []http.HandlerFunc
	for name, c := range map[string]struct {
		leftover []byte
		server   handlers
		ranges   []string
	}{
		"dropped connection": {nil, handlers{cutShort, serve}, []string{"", "bytes=1000-"}},
		"busy server":        {nil, handlers{status(503), serve}, []string{"", ""}},
		"earlier run":        {weights[:700], handlers{serve}, []string{"bytes=700-"}},
		"range ignored":      {weights[:700], handlers{ignoreRange}, []string{"bytes=700-"}},
		"whole leftover":     {weights, handlers{serve}, nil},
		"damaged leftover":   {damaged()[:700], handlers{serve}, []string{"bytes=700-", ""}},
		"over-long leftover": {append(damaged(), 0), handlers{serve}, []string{""}},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t, c.server...)
			write(t, f.blob+".incomplete", c.leftover)
			f.fetch(t)
			f.wantRequests(t, c.ranges...)
		})
	}
}

func TestDownloadFails(t *testing.T) {
	send := func(data []byte) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) }
	}
	const network, proxy = "; check the network and run again to resume", "; try again, check your proxy and HF_ENDPOINT"
	for name, c := range map[string]struct {
		server     http.HandlerFunc
		env, value string
		want       string
	}{
		"not found":  {server: status(404), want: "HOST answered 404 Not Found" + proxy},
		"outage":     {server: status(502), want: "HOST answered 502 Bad Gateway" + network},
		"cut short":  {server: cutShort, want: "HOST: the connection closed early" + network},
		"corrupt":    {server: send(damaged()), want: "the download is corrupt (wrong SHA-256) and was deleted" + proxy},
		"login page": {server: send([]byte("<html>")), want: "the download is corrupt (HOST offers 6 bytes, not 2000000)" + proxy},
		"bad range":  {server: status(206), want: "the download is corrupt (HOST sent the wrong range)" + proxy},
		"stall":      {stall, "HF_HUB_DOWNLOAD_TIMEOUT", "0.1", "HOST: nothing came for 100ms" + network},
		"offline":    {serve, "HF_HUB_OFFLINE", "1", "the cache has no good copy and HF_HUB_OFFLINE is set; unset it"},
		"endpoint":   {serve, "HF_ENDPOINT", "mirror", "HF_ENDPOINT is not an http:// or https:// address; correct it"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t, c.server)
			if c.env != "" {
				t.Setenv(c.env, c.value)
			}
			want := "cannot fetch weights.bin of acme/tiny: " + strings.ReplaceAll(c.want, "HOST", f.host) +
				", or pass --model DIR with a copy of the model"
			if _, err := repo.Fetch(t.Context(), nil); err == nil || err.Error() != want {
				t.Errorf("\n got %v\nwant %s", err, want)
			}
			if _, err := os.Lstat(f.entry); err == nil {
				t.Error("the failed download is in the snapshot")
			}
		})
	}
}

func TestRemedyForTheDisk(t *testing.T) {
	for errno, want := range map[syscall.Errno]string{
		syscall.ENOSPC: "make room for 2.0 MB, set HF_HOME to a folder on another disk",
		syscall.EROFS:  "set HF_HOME to a folder that you can write to",
	} {
		if got := remedy(&fs.PathError{Op: "write", Path: "blob", Err: errno}, file); got != want {
			t.Errorf("%v: got %q, want %q", errno, got, want)
		}
	}
}

func TestCancelStopsADownload(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	f := setUp(t, func(w http.ResponseWriter, r *http.Request) { cancel(); stall(w, r) }, serve)
	if _, err := repo.Fetch(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	f.fetch(t)
}

// Each Fetch opens the lock file for itself, so goroutines contend exactly as processes do.
func TestSimultaneousFetchesDownloadOnce(t *testing.T) {
	f := setUp(t, serve)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { f.fetch(t) })
	}
	group.Wait()
	f.wantRequests(t, "")
}

func TestProgressInALogIsBrief(t *testing.T) {
	setUp(t, serve)
	var log strings.Builder
	for range 2 {
		_, err := repo.Fetch(t.Context(), &log)
		must(t, err)
	}
	lines := strings.Split(strings.TrimSpace(log.String()), "\n")
	if len(lines) != 11 || lines[0] != "Downloading weights.bin (2.0 MB)" || lines[10] != "Downloading weights.bin: 100%" {
		t.Errorf("got %q", lines)
	}
}
