package decode_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"tubelet/decode"
	"tubelet/internal/testcam"
)

func ExampleFile() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "clip.mp4")
	if err := testcam.Make(path, "-f lavfi -i testsrc2=s=640x360:r=20:d=1"); err != nil {
		log.Fatal(err)
	}

	frames := make(chan decode.Frame)
	go func() {
		defer close(frames)
		if err := decode.File(context.Background(), path, decode.Options{Rate: 4, Short: 224, Multiple: 32}, frames); err != nil {
			log.Print(err)
		}
	}()
	for f := range frames {
		fmt.Println(f.Time, f.Width, f.Height)
	}
	// Output:
	// 0s 384 224
	// 250ms 384 224
	// 500ms 384 224
	// 750ms 384 224
}
