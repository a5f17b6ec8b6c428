package publish_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"tubelet/publish"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "tubelet")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	// With a data folder and no URL, the server is embedded.
	p, err := publish.Open(ctx, publish.Options{Dir: dir, Listen: "127.0.0.1:0"})
	if err != nil {
		log.Fatal(err)
	}
	e := publish.Event{ID: publish.NewID(), Type: publish.Start, Camera: "Front door", Action: "fall", Score: 0.9, Peak: 0.9}
	if err := p.Event(e); err != nil {
		log.Fatal(err)
	}

	following, stop := context.WithCancel(ctx)
	defer stop()
	err = publish.Follow(following, publish.Options{URL: p.URL()}, publish.Filter{Replay: true}, func(e publish.Event, _ []byte) error {
		fmt.Printf("%s: %s %s\n", e.Camera, e.Action, e.Type)
		stop()
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := p.Close(ctx); err != nil {
		log.Fatal(err)
	}
	// Output: Front door: fall start
}
