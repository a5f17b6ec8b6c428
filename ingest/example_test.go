package ingest_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"tubelet/ingest"
	"tubelet/internal/testcam"
)

func ExampleWatch() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "clip.mp4")
	if err := testcam.Make(path, "-f lavfi -i testsrc2=s=320x180:r=10:d=1 -bf 0"); err != nil {
		log.Fatal(err)
	}

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	play := func(_ context.Context, s *ingest.Session) error {
		for range 3 {
			p := <-s.Packets
			fmt.Println(p.Time, p.Key)
		}
		stop()
		return nil
	}
	report := func(s ingest.Status) { fmt.Printf("%s: %s\n", s.State, s.Detail) }
	// A URL such as rtsp://user:password@host/path goes in the same place.
	if err := ingest.Watch(ctx, ingest.Source{URL: path, Loop: true}, play, report); err != nil {
		log.Print(err)
	}
	// Output:
	// online: H.264, 320x180
	// 0s true
	// 100ms false
	// 200ms false
}
