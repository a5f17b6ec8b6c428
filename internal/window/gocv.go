//go:build gocv

// Package window captures a camera and shows its labels on the desktop, in builds with the tag gocv.
package window

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"gocv.io/x/gocv"

	"tubelet/event"
	"tubelet/internal/annotate"
	"tubelet/internal/sink"
	"tubelet/internal/site"
)

// Built says whether Show works.
const Built = true

// Desktops want their windows on the first thread, so Show must be called from main's goroutine.
func init() { runtime.LockOSThread() }

const escape = 27

// Show gives a webcam or a file to a site's camera, which an edit may replace, and draws what that sees, until ctx ends or the window is closed.
func Show(ctx context.Context, source string, camera func() *site.Camera) error {
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		return errors.New("there is no desktop to open a window on; leave --window out")
	}
	device, isWebcam := strings.CutPrefix(source, "webcam:")
	open := func() (*gocv.VideoCapture, error) { return gocv.VideoCaptureFile(source) }
	if isWebcam {
		open = func() (*gocv.VideoCapture, error) { return gocv.OpenVideoCapture(device) }
	} else if _, err := os.Stat(source); err != nil {
		return errors.New("the window takes webcam:N or a file, and there is no such file")
	}
	capture, err := open()
	if err != nil {
		return fmt.Errorf("cannot open %s; check it, and that no other program uses it", source)
	}
	defer capture.Close() //nolint:errcheck // only read
	window, frame := gocv.NewWindow("Tubelet"), gocv.NewMat()
	defer window.Close() //nolint:errcheck // never fails
	defer frame.Close()  //nolint:errcheck // never fails

	var painter *annotate.Painter
	pace := time.Tick(time.Duration(float64(time.Second) / min(max(cmp.Or(capture.Get(gocv.VideoCaptureFPS), 25), 1), 60)))
	for shown := false; ctx.Err() == nil; <-pace {
		if !capture.Read(&frame) {
			if capture.Set(gocv.VideoCapturePosFrames, 0); isWebcam || !capture.Read(&frame) {
				return fmt.Errorf("%s gives no pictures", source)
			}
		}
		if painter == nil {
			painter = annotate.NewPainter(image.Pt(frame.Cols(), frame.Rows()))
			window.ResizeWindow(frame.Cols(), frame.Rows())
		}
		jpeg, err := gocv.IMEncode(gocv.JPEGFileExt, frame)
		if err = errors.Join(err, camera().Push(jpeg)); err != nil {
			return err
		}
		draw(window, frame, painter, camera().Preview.Sight())
		key, there := window.WaitKey(1), window.GetWindowProperty(gocv.WindowPropertyAutosize) >= 0
		if key == escape || key == 'q' || shown && !there {
			break
		}
		shown = there
	}
	return nil
}

func draw(window *gocv.Window, frame gocv.Mat, painter *annotate.Painter, sight sink.Sight) {
	var labels []annotate.Label
	for _, s := range sight.Scores {
		open := slices.ContainsFunc(sight.Open, func(e event.Event) bool { return e.Action == s.Action })
		labels = append(labels, annotate.Label{Action: s.Action, Score: s.Score, Open: open})
	}
	colours := gocv.NewMat()
	defer colours.Close() //nolint:errcheck // never fails
	gocv.CvtColor(frame, &colours, gocv.ColorBGRToRGBA)
	painter.Paint(&image.RGBA{Pix: colours.DataPtrUint8(), Stride: 4 * frame.Cols(), Rect: image.Rect(0, 0, frame.Cols(), frame.Rows())}, labels)
	gocv.CvtColor(colours, &frame, gocv.ColorRGBAToBGR)
	window.IMShow(frame)
}
