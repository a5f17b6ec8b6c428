package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tubelet/decode"
	"tubelet/internal/testcam"
)

func TestAnAnnotatedVideoKeepsItsFramesAndSoundAndShowsTheEvent(t *testing.T) {
	t.Parallel()
	video, out := filepath.Join(t.TempDir(), "odd.mkv"), filepath.Join(t.TempDir(), "-out: 1.mp4")
	must(t, testcam.Make(video, "-i "+colours(t, 4, 8, 8)+" -f lavfi -i sine=d=8 -vf scale=321:181,setsar=1 -pix_fmt yuv444p -c:a flac"))
	if o := finish(command(t, "run", video, "--action", red, "--annotate", out)); o.code != 0 {
		t.Fatalf("%+v", o)
	}
	streams, err := exec.Command("ffprobe", "-v", "error", "-show_entries", "stream=codec_type,nb_frames", "-of", "csv=p=0", "file:"+out).Output()
	if err != nil || !strings.HasPrefix(string(streams), "video,120\naudio") {
		t.Errorf("%s, %v", streams, err)
	}
	must(t, decode.Each(t.Context(), out, decode.Options{Rate: 1, Short: 180}, func(f decode.Frame) error {
		bar, rest := f.Image().RGBAAt(4, 5), f.Image().RGBAAt(200, 150)
		if f.Time == time.Second && (bar.R > 60 || rest.R < 120) || f.Time == 7*time.Second && (bar.R < 190 || bar.B < 45 || rest.B > 20) {
			t.Errorf("at %v the bar is %v, and the rest %v", f.Time, bar, rest)
		}
		return nil
	}))
	if o := finish(command(t, "run", video, "--annotate", out)); o.code != 2 || !strings.Contains(o.stderr, "exists") {
		t.Errorf("%+v", o)
	}
}
