package clipper_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"tubelet/clipper"
	"tubelet/clipper/flow"
	"tubelet/video"
)

// scene is grey, with a chequered figure in each box.
func scene(at time.Duration, width, height int, figures ...video.Box) *video.Frame {
	f := &video.Frame{Width: width, Height: height, Time: at, Pix: slices.Repeat([]byte{100}, 3*width*height)}
	for _, b := range figures {
		left, top := int(b[0]*float64(width)), int(b[1]*float64(height))
		for y := range int(b.Height() * float64(height)) {
			for x := range int(b.Width() * float64(width)) {
				level := byte(160 + 20*math.Sin(float64(x)/5) + 25*math.Sin(float64(x)/47) + 20*math.Sin(float64(y)/7) + 25*math.Sin(float64(y)/41))
				copy(f.Pix[3*((top+y)*width+left+x):], []byte{level, level, level})
			}
		}
	}
	return f
}

func film(seconds, rate int, figures func(t float64) []video.Box) (frames []video.Frame) {
	for i := range seconds * rate {
		at := time.Duration(i) * time.Second / time.Duration(rate)
		frames = append(frames, *scene(at, 1280, 720, figures(at.Seconds())...))
	}
	return frames
}

func sized() clipper.Options {
	o := options
	o.Size = clipper.Size{Short: 224, Multiple: 32, MaxLong: 512}
	return o
}

func TestResizeSamplesTheBox(t *testing.T) {
	ramp := &video.Frame{Width: 250, Height: 200}
	for i := range 250 * 200 {
		ramp.Pix = append(ramp.Pix, byte(i%250), byte(i/250), 255)
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		edge := func() float64 { return 0.1 + 0.8*r.Float64() }
		b, width, height := video.Box{edge(), edge(), edge(), edge()}, 20+r.IntN(60), 20+r.IntN(60)
		got := b.Resize(ramp, width, height)
		for i := range width * height {
			x, y := 250*(b[0]+b.Width()*(float64(i%width)+0.5)/float64(width))-0.5, 200*(b[1]+b.Height()*(float64(i/width)+0.5)/float64(height))-0.5
			if p := got.Pix[3*i:]; math.Abs(float64(p[0])-x) > 1 || math.Abs(float64(p[1])-y) > 1 || p[2] != 255 {
				t.Fatalf("%v at %dx%d: pixel %d is %v, want %.1f, %.1f, 255", b, width, height, i, p[:3], x, y)
			}
		}
	}
}

func TestAZoneIsCroppedBeforeItIsScaled(t *testing.T) {
	o, area := sized(), video.Box{0.5, 0.5, 0.75, 1}
	o.Zones, o.ZonesOnly = []clipper.Zone{{Name: "door", Area: area}}, true
	if d := o.Decoding(); d.Short != 896 || !d.Shrink {
		t.Errorf("%+v", d)
	}
	all := clips(o, film(3, 4, func(float64) []video.Box { return []video.Box{{0.49, 0.49, 0.76, 1}} }))
	v := all[0].Views[0]
	if f := v.Frames[0]; len(all[0].Views) != 1 || v.Zone != "door" || f.Width != 224 || f.Height != 256 || slices.Contains(f.Pix[:3*224], 100) {
		t.Errorf("%+v at %dx%d", v.Crop, f.Width, f.Height)
	}
	if next := all[1].Views[0]; next.Crop != v.Crop || next.Frames[0] != v.Frames[2] {
		t.Error("overlapping clips do not share their frames")
	}
}

func TestZoomFollowsEachFigureSteadily(t *testing.T) {
	figures := func(t float64) []video.Box {
		t = min(t, 12)
		walker, dancer := 0.05+t/30, 0.8+0.01*math.Sin(5*t)
		return []video.Box{{walker, 0.1, walker + 0.04, 0.3}, {dancer, 0.7, dancer + 0.04, 0.9}}
	}
	o := sized()
	o.Zoom = true
	crops, ids := map[*video.Crop]int{}, map[int]bool{}
	all := clips(o, film(18, 4, figures))
	for _, c := range all[:20] {
		for _, v := range c.Views[1:] {
			crops[v.Crop]++
			ids[v.ID] = true
		}
		if !c.Views[0].Covered {
			t.Errorf("at %v the whole view is not covered", c.Last().Time)
		}
		for _, f := range c.Frames {
			for _, figure := range figures(f.Time.Seconds()) {
				if !slices.ContainsFunc(c.Views[1:], func(v clipper.View) bool { return v.Box.Contains(figure) && v.Box.Height() < 0.4 }) {
					t.Fatalf("at %v no close view has %v", f.Time, figure)
				}
			}
		}
	}
	if last := all[len(all)-1]; len(ids) != 2 || len(crops) > 9 || len(last.Views) != 1 {
		t.Errorf("%d views took %d crops in 20 clips, and %d outlast the motion", len(ids), len(crops), len(last.Views)-1)
	}
}

func TestFlowIsInCellsASecondAtAnyRate(t *testing.T) {
	o := sized()
	o.Flow = true
	for _, rate := range []int{6, 12} {
		fields := clips(o, film(2, rate, func(t float64) []video.Box {
			return []video.Box{{0.2 + t/20, 0.3 - t/40, 0.6 + t/20, 0.8 - t/40}}
		}))[0].Views[0].Flow
		for _, f := range fields {
			in, wantX, wantY := f.Height/2*f.Width+f.Width/2, 384.0/20/flow.Cell, -224.0/40/flow.Cell
			if math.Hypot(float64(f.X[in])-wantX, float64(f.Y[in])-wantY) > 0.5 || f.X[0] != 0 {
				t.Fatalf("%d fps: the figure moves by %v, %v, want %v, %v; the corner by %v", rate, f.X[in], f.Y[in], wantX, wantY, f.X[0])
			}
		}
	}
}
