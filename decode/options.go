// Package decode turns a video file or a camera's packets into timestamped RGB frames, through FFmpeg.
package decode

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"tubelet/ingest/ffmpeg"
)

// maxSide bounds a frame's sides, in pixels.
const maxSide = 8192

// Options say which frames to give, and at what size.
type Options struct {
	// Rate is in frames a second. The first frame at or after each multiple of 1/Rate is given,
	// and none is invented. 0 gives every frame.
	Rate float64
	// Short is the length of the short side, in pixels. It is required.
	Short int
	// Shrink keeps a picture that is smaller than that at its own size.
	Shrink bool
	// Multiple rounds the long side, which keeps the display shape, to the nearest multiple of it.
	// 0 or 1 allows any length.
	Multiple int
	// MaxLong caps the long side, squeezing the picture beyond it. 0 sets no cap.
	MaxLong int
	// Rotate turns the picture clockwise by 0, 90, 180 or 270 degrees, after any turn that the
	// file itself asks for.
	Rotate int
	// Aspect overrides the display shape: width over height of the upright picture. 0 keeps the source's.
	Aspect float64
	// For, if set, takes only so much of a file, beginning at From. Times count from there.
	From, For time.Duration
	// HWAccel is a value for FFmpeg's -hwaccel, such as "auto" or "vaapi". By default none is used.
	HWAccel string
	// Yield lowers the decoder's priority, for when there are so many that they could starve their receiver.
	Yield bool
	// Timeout is how long a live decoder may take packets and give no frame. It defaults to 6 s.
	Timeout time.Duration
	// Damaged, if set, counts the frames that File withheld as damaged. Packets counts them in the Session.
	Damaged *atomic.Int64
}

var hwaccelName = regexp.MustCompile(`^\w*$`)

// Find returns one line that says how to install FFmpeg, if it is missing.
func Find() error { return ffmpeg.Find() }

// Check says in one line what is wrong with the options.
func (o Options) Check() error {
	switch {
	case !(o.Rate >= 0 && o.Rate <= 1000):
		return fmt.Errorf("a rate of %g frames a second is out of range; use 0 to 1000", o.Rate)
	case o.Short < 1 || o.Short > maxSide:
		return fmt.Errorf("a short side of %d pixels is out of range; use 1 to %d", o.Short, maxSide)
	case o.MaxLong != 0 && o.MaxLong < o.Short:
		return fmt.Errorf("a long side of at most %d pixels is less than the short side; use %d or more", o.MaxLong, o.Short)
	case o.Rotate%90 != 0:
		return fmt.Errorf("cannot rotate by %d degrees; use 0, 90, 180 or 270", o.Rotate)
	case o.Aspect != 0 && !(o.Aspect >= 0.05 && o.Aspect <= 20):
		return fmt.Errorf("an aspect of %g is out of range; give width over height, such as 1.778", o.Aspect)
	case !hwaccelName.MatchString(o.HWAccel):
		return fmt.Errorf("%q is not a hardware decoder; choose one from `ffmpeg -hwaccels`", o.HWAccel)
	}
	return nil
}

func (o Options) quarterTurns() int { return o.Rotate / 90 & 3 }

// Turn is FFmpeg's filters for Rotate, each after a comma.
func (o Options) Turn() string {
	return [...]string{"", ",transpose=clock", ",hflip,vflip", ",transpose=cclock"}[o.quarterTurns()]
}

// period is the usual time between frames.
func (o Options) period() time.Duration {
	return time.Duration(float64(time.Second) / cmp.Or(o.Rate, 25))
}

// filters samples first, so that only the frames that are kept are scaled and turned.
func (o Options) filters() string {
	keep := "1"
	if o.Rate > 0 {
		// The millisecond makes up for timestamps that were rounded down.
		keep = fmt.Sprintf("not(eq(floor((t-start_t+0.001)*%[1]g),floor((prev_selected_t-start_t+0.001)*%[1]g)))", o.Rate)
	}
	shape := "dar"
	if o.Aspect != 0 {
		shape = fmt.Sprintf("pow(%g,%d)", o.Aspect, 1-o.quarterTurns()%2*2)
	}
	short := fmt.Sprint(o.Short)
	if o.Shrink {
		short = "min(" + short + ",min(iw,ih))"
	}
	side := func(ratio string) string {
		return fmt.Sprintf("'if(gt(%[1]s,1),clip(round(%[2]s*%[1]s/%[3]d)*%[3]d,%[2]s,%[4]d),%[2]s)'",
			ratio, short, max(o.Multiple, 1), min(cmp.Or(o.MaxLong, maxSide), maxSide))
	}
	return strings.Join([]string{
		// The print logs each keyframe that follows another kind of frame, whether or not it is kept.
		fmt.Sprintf("select='if(key*not(ld(0)),print(%d));st(0,key);%s'", keyframeMark, keep),
		"scale=w=" + side(shape) + ":h=" + side("(1/"+shape+")") + ":flags=bilinear",
		"format=rgb24" + o.Turn(),
		// showinfo logs the time and size of each frame. After it, equal times keep the muxer quiet.
		"settb=AVTB,showinfo=checksum=0,setpts=0",
	}, ",")
}

func (o Options) args(input []string) []string {
	args := []string{"-copyts", "-filter_threads", "1"}
	if o.HWAccel != "" {
		args = append(args, "-hwaccel", o.HWAccel)
	}
	if o.For > 0 {
		args = append(args, "-ss", fmt.Sprintf("%.3f", o.From.Seconds()), "-t", fmt.Sprintf("%.3f", o.For.Seconds()))
	}
	return append(append(args, input...),
		"-map", "0:V:0", "-map_metadata", "-1", "-map_chapters", "-1", "-vf", o.filters(), "-noautoscale",
		"-threads", "1", "-fps_mode", "passthrough", "-f", "rawvideo", "-flush_packets", "1", "-avioflags", "direct", "pipe:1")
}
