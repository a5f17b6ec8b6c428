package decode_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"tubelet/decode"
	"tubelet/internal/testcam"
)

const (
	pattern = "-f lavfi -i testsrc2=s=320x180:r=20:d=2 "
	h264    = " -c:v libx264 -preset ultrafast -pix_fmt yuv420p "
	h265    = " -c:v libx265 -preset ultrafast -pix_fmt yuv420p -x265-params log-level=none:pools=none"
)

var small = decode.Options{Rate: 4, Short: 64, Multiple: 16}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func video(t *testing.T, name, args string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, testcam.Make(path, args))
	return path
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func write(t *testing.T, name string, parts ...[]byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, bytes.Join(parts, nil), 0o600))
	return path
}

func tryFile(t *testing.T, path string, o decode.Options) (frames []decode.Frame, err error) {
	out := make(chan decode.Frame)
	go func() {
		defer close(out)
		err = decode.File(t.Context(), path, o, out)
	}()
	for f := range out {
		frames = append(frames, f)
	}
	return frames, err
}

func file(t *testing.T, path string, o decode.Options) []decode.Frame {
	t.Helper()
	frames, err := tryFile(t, path, o)
	must(t, err)
	return frames
}

// timeline writes each frame's time in milliseconds, with a bar before a cut.
func timeline(frames []decode.Frame) string {
	var words []string
	for _, f := range frames {
		if f.Cut {
			words = append(words, "|")
		}
		words = append(words, fmt.Sprint(f.Time.Round(time.Millisecond).Milliseconds()))
	}
	return strings.Join(words, " ")
}

func size(f decode.Frame) string { return fmt.Sprintf("%dx%d", f.Width, f.Height) }

// distance is the mean difference in levels, or infinite between different sizes.
func distance(a, b decode.Frame) (sum float64) {
	if size(a) != size(b) {
		return math.Inf(1)
	}
	for i := range a.Pix {
		sum += math.Abs(float64(a.Pix[i]) - float64(b.Pix[i]))
	}
	return sum / float64(len(a.Pix))
}

func TestSamplingFollowsTimestamps(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ args, want string }{
		"steady.mp4":     {pattern + "-pix_fmt yuv420p", "0 250 500 750 1000 1250 1500 1750"},
		"offset.ts":      {pattern + h264 + "-output_ts_offset 1000.1", "0 250 500 750 1000 1250 1500 1750"},
		"wrap.ts":        {pattern + h264 + "-output_ts_offset 95441.5", "0 250 500 750 1000 1250 1500 1750"},
		"bare.h264":      {pattern + h264, "0 250 500 750 1000 1250 1500 1750"},
		"slows down.mkv": {pattern + h264 + `-vf select=lt(t\,1)+not(mod(n\,10)) -fps_mode vfr`, "0 250 500 750 1000 1500"},
		"1 fps.ts":       {"-f lavfi -i testsrc2=s=320x180:r=1:d=4 -c:v libx264 -pix_fmt yuv420p", "0 1000 2000 3000"},
		"still.mp4":      {pattern + h264 + `-vf setpts=PTS+gte(T\,1)*60/TB -fps_mode vfr`, "0 250 500 750 61000 61250 61500 61750"},
		"one frame.mp4":  {pattern + h264 + "-frames:v 1", "0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got := timeline(file(t, video(t, name, c.args), small)); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestTimestampJumpIsACut(t *testing.T) {
	t.Parallel()
	early := read(t, video(t, "a.ts", pattern+h264+"-t 1 -output_ts_offset 5000"))
	late := read(t, video(t, "b.ts", pattern+h264+"-t 1 -output_ts_offset 5040"))
	for _, path := range []string{write(t, "ahead.ts", early, late), write(t, "back.ts", late, early)} {
		if got, want := timeline(file(t, path, small)), "0 250 500 750 | 1000 1250 1500 1750"; got != want {
			t.Errorf("%s: got %s, want %s", filepath.Base(path), got, want)
		}
	}
}

func TestSizeChangesInMidStream(t *testing.T) {
	t.Parallel()
	wide := video(t, "a.ts", pattern+h264+"-t 1")
	square := video(t, "b.ts", "-f lavfi -i testsrc2=s=96x96:r=20:d=1"+h264+"-output_ts_offset 1")
	frames := file(t, write(t, "both.ts", read(t, wide), read(t, square)), small)
	want := append(file(t, wide, small), file(t, square, small)...)
	if len(frames) != len(want) || !frames[4].Cut {
		t.Fatalf("got %s", timeline(frames))
	}
	for i := range frames {
		if d := distance(frames[i], want[i]); d != 0 {
			t.Errorf("frame %d, %s, differs by %.1f", i, size(frames[i]), d)
		}
	}
}

func TestShape(t *testing.T) {
	t.Parallel()
	wide, squeezed := video(t, "wide.mp4", pattern+h264+"-t 0.1"), video(t, "squeezed.mp4", pattern+h264+"-t 0.1 -vf scale=120:90")
	for _, c := range []struct {
		path string
		o    decode.Options
		want string
	}{
		{wide, decode.Options{Short: 224, Multiple: 32}, "384x224"},
		{wide, decode.Options{Short: 224}, "398x224"},
		{wide, decode.Options{Short: 224, MaxLong: 256}, "256x224"},
		{wide, decode.Options{Short: 224, Multiple: 32, Rotate: 270}, "224x384"},
		{wide, decode.Options{Short: 90, Aspect: 4.0 / 3}, "120x90"},
		{wide, decode.Options{Short: 90, Aspect: 0.5, Rotate: 90}, "90x180"},
		{squeezed, decode.Options{Short: 90}, "160x90"},
	} {
		if f := file(t, c.path, c.o)[0]; size(f) != c.want || len(f.Pix) != 3*f.Width*f.Height {
			t.Errorf("%+v: got %s in %d bytes, want %s", c.o, size(f), len(f.Pix), c.want)
		}
	}
}

func TestRotateSetsUpright(t *testing.T) {
	t.Parallel()
	want := file(t, video(t, "a.mp4", pattern+h264+"-t 0.1"), small)[0]
	for degrees, filter := range map[int]string{90: "transpose=cclock", 180: "hflip,vflip", 270: "transpose=clock"} {
		o := small
		o.Rotate = degrees
		if d := distance(file(t, video(t, "b.mp4", pattern+h264+"-t 0.1 -vf "+filter), o)[0], want); d > 8 {
			t.Errorf("%d degrees: differs by %.1f", degrees, d)
		}
	}
}

func TestEncodingsGiveTheSamePicture(t *testing.T) {
	t.Parallel()
	const bars = "-f lavfi -i smptebars=s=320x180:r=20:d=0.5 "
	want := file(t, video(t, "clean.mp4", bars+h264), small)
	for name, args := range map[string]string{
		"h265.mp4":        h265,
		"vp9.webm":        "-c:v libvpx-vp9 -deadline realtime",
		"mjpeg.avi":       "-c:v mjpeg -q:v 2",
		"full range.mp4":  h264 + "-vf scale=out_range=pc -color_range pc",
		"bt709.mp4":       h264 + "-vf scale=in_color_matrix=bt601:out_color_matrix=bt709 -colorspace bt709",
		"10 bit.mkv":      "-c:v ffv1 -pix_fmt yuv422p10le",
		"interlaced.ts":   "-c:v mpeg2video -q:v 2 -flags +ildct+ilme -vf setfield=tff",
		"odd size.mkv":    "-c:v ffv1 -vf scale=321:181",
		"audio first.mkv": "-f lavfi -i sine=d=0.5 -map 1 -map 0 -c:a pcm_s16le" + h264,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := file(t, video(t, name, bars+args), small)
			if d := distance(got[0], want[0]); len(got) != len(want) || d > 3 {
				t.Errorf("%d frames that differ by %.1f", len(got), d)
			}
		})
	}
}

func TestDamagedFramesAreWithheld(t *testing.T) {
	t.Parallel()
	for name, args := range map[string]string{
		"lost reference.mkv": h265 + `:bframes=0:keyint=20:min-keyint=20:open-gop=0 -bsf:v noise=drop=eq(n\,3)`,
		"noise.mkv":          h264 + `-g 20 -bsf:v noise=amount=eq(n\,3)*50`,
	} {
		o := small
		o.Damaged = new(atomic.Int64)
		got := timeline(file(t, video(t, name, pattern+args), o))
		if want := "0 1000 1250 1500 1750"; got != want || o.Damaged.Load() == 0 {
			t.Errorf("%s: got %s with %d damaged, want %s", name, got, o.Damaged.Load(), want)
		}
	}
}

func TestBadFilesGiveOneClearLine(t *testing.T) {
	t.Parallel()
	good := video(t, "a.mp4", pattern+h264)
	indexFirst := read(t, video(t, "b.mp4", pattern+h264+"-movflags faststart"))
	playlist := filepath.Join(filepath.Dir(good), "list.mp4")
	must(t, os.WriteFile(playlist, []byte("ffconcat version 1.0\nfile a.mp4\n"), 0o600))
	for path, want := range map[string]string{
		filepath.Join(t.TempDir(), "gone.mp4"):                          "no such file",
		t.TempDir():                                                     "folder",
		write(t, "empty.mp4"):                                           "is empty",
		write(t, "cut.mp4", read(t, good)[:8000]):                       "cut off",
		write(t, "half.mp4", indexFirst[:len(indexFirst)/2]):            "cut off",
		write(t, "notes.txt", bytes.Repeat([]byte("some words\n"), 99)): "not a video",
		write(t, "notes.mp4", []byte("some words\n")):                   "not a video",
		video(t, "sound.m4a", "-f lavfi -i sine=d=1"):                   "no video track",
		playlist: "not a video",
	} {
		_, err := tryFile(t, path, small)
		if got := fmt.Sprint(err); !strings.HasPrefix(got, path+": ") || !strings.Contains(got[len(path):], want) || strings.Contains(got, "\n") {
			t.Errorf("%s: got %q, want %q", filepath.Base(path), got, want)
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	t.Parallel()
	path := video(t, "a.mp4", pattern+h264+"-t 0.1")
	for want, o := range map[string]decode.Options{
		"short side":       {},
		"rate":             {Short: 8, Rate: math.NaN()},
		"rotate":           {Short: 8, Rotate: 45},
		"aspect":           {Short: 8, Aspect: -1},
		"long side":        {Short: 8, MaxLong: 4},
		"hardware decoder": {Short: 8, HWAccel: "abacus"},
	} {
		if _, err := tryFile(t, path, o); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTagsAreNotTakenForFrames(t *testing.T) {
	t.Parallel()
	tags := write(t, "tags.txt", []byte(";FFMETADATA1\ntitle=\\\nStream mapping:\\\n n: 0 pts: 5 pts_time:5 s:2x2 \n"))
	frames := file(t, video(t, "a.mkv", pattern+"-i "+tags+" -map_metadata 1 -t 0.5"+h264), small)
	if timeline(frames) != "0 250" || size(frames[0]) != "112x64" {
		t.Errorf("got %s at %s", timeline(frames), size(frames[0]))
	}
}

func TestAwkwardNames(t *testing.T) {
	data := read(t, video(t, "a.mp4", pattern+h264+"-t 0.1"))
	t.Chdir(t.TempDir())
	for _, name := range []string{"-i.mp4", "pipe:0", "café at 12:30.mp4", "it's 100%d.mp4"} {
		must(t, os.WriteFile(name, data, 0o600))
		if got := timeline(file(t, name, small)); got != "0" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestMissingFFmpeg(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := tryFile(t, write(t, "a.mp4", []byte("x")), small); !errors.Is(err, decode.Find()) || !strings.Contains(fmt.Sprint(err), "install") {
		t.Errorf("got %v", err)
	}
}

func TestFileStopsWhileBlocked(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	out := make(chan decode.Frame)
	go func() {
		<-out
		cancel()
	}()
	if err := decode.File(ctx, video(t, "a.mp4", pattern+h264), decode.Options{Short: 224}, out); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSpread(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		count, short int
		want         []int
	}{
		{30, 16, []int{0, 4, 8, 12, 17, 21, 25, 29}},
		{3, 16, []int{0, 0, 1, 2, 2}},
		{4, 16, []int{0}},
		{30, 1024, []int{0, 14, 29}}, // too much to hold, so decoded twice
	} {
		const frameSize = 16 * 16 * 3
		raw := make([]byte, c.count*frameSize)
		for i := range raw {
			raw[i] = byte(i/frameSize + i%frameSize*7)
		}
		path := video(t, "a.mkv", "-f rawvideo -pix_fmt rgb24 -s 16x16 -r 10 -i "+write(t, "a.rgb", raw)+" -c:v ffv1")
		frames, err := decode.Spread(t.Context(), path, len(c.want), decode.Options{Rate: 4, Short: c.short})
		must(t, err)
		for i, index := range c.want {
			if f := frames[i]; f.Time != time.Duration(index)*100*time.Millisecond {
				t.Errorf("%+v: got %s", c, timeline(frames))
			} else if c.short == 16 && !bytes.Equal(f.Pix, raw[index*frameSize:][:frameSize]) {
				t.Errorf("%+v: the pixels of frame %d changed", c, index)
			}
		}
	}
}

func sharedClips(t *testing.T, glob string) []string {
	paths, _ := filepath.Glob("../../shared/clips/formats/unlabelled/" + glob)
	if len(paths) == 0 {
		t.Skip("the real clips are not in ../shared/clips")
	}
	return paths
}

func TestRealFiles(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"decord_video_0.mov": "112x64", "decord_video_90.mov": "64x112", "decord_video_180.mov": "112x64", "decord_video_270.mov": "64x112",
		"100_0306.AVI": "80x64", "moonfire_clip.mp4": "80x64", "sample.3gp": "80x64",
	} {
		frames := file(t, sharedClips(t, name)[0], small)
		if size(frames[0]) != want || strings.Contains(timeline(frames), "|") {
			t.Errorf("%s: got %s at %s, want %s", name, size(frames[0]), timeline(frames), want)
		}
	}
}
