package tamper_test

import (
	"path/filepath"
	"testing"
	"time"

	"tubelet/decode"
	"tubelet/internal/testcam"
	"tubelet/tamper"
	"tubelet/video"
)

func TestFrozenAndCalmH264(t *testing.T) {
	const (
		still = "testsrc2=s=320x180:r=5:d=0.2,gblur=sigma=0.7,noise=c0s=8,tpad=stop_mode=clone:stop_duration=34"
		// The clock is a test pattern's corner, as drawtext needs a font.
		clock = "[scene];testsrc=s=96x16:r=5[clock];[scene][clock]overlay=6:6:shortest=1"
		faint = ",noise=c0s=2:c0f=t"
	)
	for _, test := range []struct {
		name, graph, rate string
		want              tamper.Kind
	}{
		{"frozen under a clock", still + clock, "-crf 23", tamper.Frozen},
		{"frozen under a clock at a constant rate", still + clock, "-tune zerolatency -b:v 500k -maxrate 500k -bufsize 500k", tamper.Frozen},
		{"calm under a clock", still + faint + clock, "-crf 23", tamper.None},
		{"calm at a low rate", still + faint, "-crf 32", tamper.None},
	} {
		t.Run(test.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "camera.mp4")
			err := testcam.Make(path, "-f lavfi -i "+test.graph+" -c:v libx264 -preset veryfast -threads 1 -g 10 -pix_fmt yuv420p "+test.rate)
			if err != nil {
				t.Fatal(err)
			}
			var detector tamper.Detector
			got := tamper.None
			options := decode.Options{Rate: 2, Short: 224, Multiple: 32}
			err = decode.Each(t.Context(), path, options, func(f video.Frame) error {
				verdict := detector.Add(&f, time.Unix(0, 0).Add(f.Time))
				if verdict.Kind != tamper.None {
					got = verdict.Kind
				}
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
