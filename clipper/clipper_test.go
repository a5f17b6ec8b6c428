package clipper_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"tubelet/clipper"
	"tubelet/video"
)

var options = clipper.Options{Frames: 8, Length: 2 * time.Second, Hop: 500 * time.Millisecond}

func frame(ms int) video.Frame {
	return video.Frame{Width: 4, Height: 2, Pix: make([]byte, 24), Time: time.Duration(ms) * time.Millisecond}
}

func every(ms, to int) (frames []video.Frame) {
	for t := 0; t < to; t += ms {
		frames = append(frames, frame(t))
	}
	return frames
}

func clips(o clipper.Options, frames []video.Frame) (all []clipper.Clip) {
	in, out := make(chan video.Frame, len(frames)), make(chan clipper.Clip, len(frames)+1)
	for _, f := range frames {
		in <- f
	}
	close(in)
	if err := clipper.Run(context.Background(), in, o, out); err != nil {
		panic(err)
	}
	close(out)
	for c := range out {
		all = append(all, c)
	}
	return all
}

func describe(all []clipper.Clip) (lines []string) {
	for _, c := range all {
		var ms []int64
		for _, f := range c.Frames {
			ms = append(ms, f.Time.Milliseconds())
		}
		lines = append(lines, fmt.Sprint(c.Cut, ms))
	}
	return lines
}

func ExampleRun() {
	frames, clips := make(chan video.Frame), make(chan clipper.Clip)
	go func() {
		defer close(frames)
		for i := range 12 {
			frames <- video.Frame{Time: time.Duration(i) * time.Second / 4}
		}
	}()
	go func() {
		defer close(clips)
		_ = clipper.Run(context.Background(), frames, clipper.Options{Frames: 8, Length: 2 * time.Second, Hop: time.Second / 2}, clips)
	}()
	for c := range clips {
		fmt.Println(c.Frames[0].Time, "to", c.Last().Time)
	}
	// Output:
	// 0s to 1.75s
	// 500ms to 2.25s
	// 1s to 2.75s
}

func TestOddStreams(t *testing.T) {
	jump, resized := every(250, 2500), every(250, 2500)
	jump[8].Cut = true
	resized[8].Width, resized[9].Width = 2, 2
	restart := []string{"true [0 250 500 750 1000 1250 1500 1750]", "true [2000 2000 2000 2000 2250 2250 2250 2250]"}
	for name, c := range map[string]struct {
		frames []video.Frame
		want   []string
	}{
		"empty":     {},
		"one frame": {every(250, 1), []string{"true [0 0 0 0 0 0 0 0]"}},
		"1 fps":     {every(1000, 4000), []string{"true [0 0 0 1000 1000 1000 1000 2000]", "false [1000 1000 1000 2000 2000 2000 2000 3000]"}},
		"tail":      {every(250, 2250), []string{"true [0 250 500 750 1000 1250 1500 1750]", "false [250 500 750 1000 1250 1500 1750 2000]"}},
		"jump":      {jump, restart},
		"new size":  {resized, restart},
	} {
		if got := describe(clips(options, c.frames)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// The decoder takes the first frame of each quarter second of a clock that starts anywhere.
func TestClipsKeepTheirLengthAndPaceAtAnyFrameRate(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		period, phase := 16+r.IntN(180), r.IntN(250)
		frames := slices.CompactFunc(every(period, 60000), func(a, b video.Frame) bool {
			return (int(a.Time.Milliseconds())+phase)/250 == (int(b.Time.Milliseconds())+phase)/250
		})
		all := clips(options, frames)
		if len(all) < 116 || len(all) > 119 {
			t.Fatalf("period %d, phase %d: %d clips in a minute", period, phase, len(all))
		}
		for _, c := range all {
			if span := c.Last().Time - c.Frames[0].Time; (span - 1750*time.Millisecond).Abs() > 450*time.Millisecond {
				t.Fatalf("period %d, phase %d: %v", period, phase, describe([]clipper.Clip{c}))
			}
		}
	}
}

func TestIgnoredAreasArePainted(t *testing.T) {
	o := options
	o.Ignore = []video.Box{{0.6, 0, 1, 0.5}}
	for i, v := range clips(o, every(250, 1))[0].Last().Pix {
		if painted := i/3 == 2 || i/3 == 3; painted != (v != 0) {
			t.Errorf("byte %d is %d", i, v)
		}
	}
}

func TestFlowFramesLeaveTheClipsAsTheyWere(t *testing.T) {
	sampled := func(rate int) []video.Frame {
		frames := slices.CompactFunc(every(40, 6000), func(a, b video.Frame) bool {
			return (a.Time.Milliseconds()+1)*int64(rate)/1000 == (b.Time.Milliseconds()+1)*int64(rate)/1000
		})
		for i := range frames {
			frames[i] = *scene(frames[i].Time, 160, 128)
		}
		return frames
	}
	o := options
	o.Flow = true
	with := clips(o, sampled(4*clipper.FlowSteps))
	if got, want := describe(with), describe(clips(options, sampled(4))); !slices.Equal(got, want) || len(with[0].Views[0].Flow) != 21 {
		t.Errorf("got %q, want %q", got, want)
	}
}
