package train

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"tubelet/internal/dataset"
	"tubelet/internal/testcam"
)

func TestEveryOperationChangesAllFramesAlike(t *testing.T) {
	const side = 32
	r, frame := rand.New(rand.NewPCG(1, 2)), make([]byte, 3*side*side)
	for i := range frame {
		frame[i] = byte(40 + r.IntN(12)*r.IntN(16))
	}
	for n, operation := range operations {
		for _, strength := range []float64{-1, 0.5, 1} {
			got := operation(bytes.Repeat(frame, 4), side, strength)
			if first, second := got[len(frame):][:len(frame)], got[2*len(frame):][:len(frame)]; !slices.Equal(first, second) || slices.Equal(first, frame) {
				t.Errorf("operation %d at %v", n, strength)
			}
		}
	}
}

func TestAMixedLabelIsTheShareOfItsPixels(t *testing.T) {
	const side = 32
	r := rand.New(rand.NewPCG(1, 2))
	zeros, ones := example{make([]float32, 6*side*side), []float32{1, 0}}, example{slices.Repeat([]float32{1}, 6*side*side), []float32{0, 1}}
	var shares float64
	for range 200 {
		e, sum := Augmentation{Mix: 1}.mix(r, zeros, ones, side), 0.0
		for _, v := range e.clip {
			sum += float64(v) / float64(len(e.clip))
		}
		if shares += sum / 200; math.Abs(sum-float64(e.want[1])) > 1e-4 || math.Abs(float64(e.want[0]+e.want[1]-1)) > 1e-6 {
			t.Fatalf("%.4f of the pixels, and labels %v", sum, e.want)
		}
	}
	if math.Abs(shares-0.5) > 0.08 || slices.Max(zeros.clip) != 0 {
		t.Errorf("the mean share is %.2f", shares)
	}
}

// The video's brightness tells its time.
func TestClipsLieInTheirSpanWhetherHeldOrDecodedAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "clock.mp4")
	if err := testcam.Make(path, "-f lavfi -i color=s=64x64:r=30:d=10,format=rgb24,geq=r=20*T:g=20*T:b=20*T -pix_fmt yuv420p -g 100"); err != nil {
		t.Fatal(err)
	}
	design, _ := Sized("tiny", 0, 0)
	span := dataset.Span{Start: 4 * time.Second, End: 7 * time.Second}
	for _, used := range []int64{0, heldBytes} {
		var held atomic.Int64
		held.Store(used)
		videos, err := Job{Design: design, Log: io.Discard}.survey(t.Context(), []dataset.Video{{Path: path}}, &held)
		if err != nil || (videos[0].frames == nil) != (used > 0) {
			t.Fatal(err)
		}
		for share, first := range map[float64]float64{0: 4, 1: 6} {
			clip, err := videos[0].clip(t.Context(), design, span, share, 1)
			if err != nil {
				t.Fatal(err)
			}
			for i, f := range clip {
				if at := float64(f.Pix[0]) / 20; math.Abs(at-first-float64(i)/15) > 0.2 {
					t.Errorf("with %d bytes used, frame %d of the clip at %v is from %.2f s", used, i, share, at)
				}
			}
		}
	}
}
