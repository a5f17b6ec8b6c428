package hub

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestACheckpointIsFetchedOnceIntoPyTorchsCache(t *testing.T) {
	f, home := setUp(t, serve, cutShort, serve, status(500)), t.TempDir()
	t.Setenv("TORCH_HOME", home)
	c := Checkpoint{"http://" + f.host + "/acme/tiny/resolve/0123abcd/weights.bin", file.SHA256}
	for range 2 {
		path, err := c.Fetch(t.Context(), os.Stderr)
		got, _ := os.ReadFile(path)
		if err != nil || path != filepath.Join(home, "hub", "checkpoints", "weights.bin") || !bytes.Equal(got, weights) {
			t.Fatal(path, err)
		}
	}
	f.wantRequests(t, "", "", "bytes=1000-")

	c = Checkpoint{"http://" + setUp(t, serve).host + "/acme/tiny/resolve/0123abcd/weights.bin", strings.Repeat("0", 64)}
	if _, err := c.Fetch(t.Context(), os.Stderr); err == nil || !strings.Contains(err.Error(), "wrong SHA-256") {
		t.Error(err)
	}
}
