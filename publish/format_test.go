package publish_test

import (
	"archive/zip"
	"os"
	"slices"
	"testing"
	"time"

	"tubelet/publish"
)

// The folder was left by a crash. Its stream has a whole event, and its outbox the start of another.
func TestADataFolderOfFormat1OpensWhole(t *testing.T) {
	stored, err := zip.OpenReader("testdata/format1.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer stored.Close() //nolint:errcheck // only read
	dir := t.TempDir()
	if err := os.CopyFS(dir, stored); err != nil {
		t.Fatal(err)
	}
	p, err := publish.Open(t.Context(), publish.Options{Dir: dir, Listen: "127.0.0.1:0", MaxAge: 100 * 365 * 24 * time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close(t.Context()) //nolint:errcheck // the test is over
	var got []string
	err = publish.Follow(t.Context(), publish.Options{URL: p.URL()}, publish.Filter{Replay: true}, func(e publish.Event, _ []byte) error {
		if got = append(got, e.Action+" "+string(e.Type)+" "+string(e.Reason)); e.Reason == publish.ReasonRestart {
			return os.ErrClosed
		}
		return nil
	})
	if want := []string{"fall start ", "fall end ended", "fight start ", "fight end restart"}; !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
