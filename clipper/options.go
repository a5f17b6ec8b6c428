package clipper

import (
	"math"
	"time"

	"tubelet/decode"
	"tubelet/video"
)

const (
	// FlowSteps is how many times more frames optical flow is given than a clip holds.
	FlowSteps = 3
	// Frames are decoded with a short side of zoomShort for zoom, and of at most maxShort for zones.
	zoomShort, maxShort = 720, 1080
)

// Options says how clips are made.
type Options struct {
	// Frames is the number of frames in a clip, spread evenly over Length.
	Frames int
	Length time.Duration
	// Hop is the time from one clip to the next.
	Hop time.Duration
	// Size is that of every view. Without it, views have the size of the frames.
	Size
	// Ignore lists the areas that are painted grey.
	Ignore []video.Box
	// Zones are views besides the whole picture, or with ZonesOnly in its place.
	Zones     []Zone
	ZonesOnly bool
	// Zoom adds a view for each small region that moves.
	Zoom bool
	// Flow adds optical flow to every view.
	Flow bool
}

// Size is a frame's short side in pixels. The long side is a multiple of Multiple, and at most MaxLong.
type Size struct{ Short, Multiple, MaxLong int }

func (o Options) rate() float64 { return float64(o.Frames) / o.Length.Seconds() }

// Decoding is the rate and size of the frames that the clips need, so that the smallest view is
// cropped before it is scaled down.
func (o Options) Decoding() decode.Options {
	d := decode.Options{Rate: o.rate(), Short: o.Short, Multiple: o.Multiple, MaxLong: o.MaxLong}
	if o.Flow {
		d.Rate *= FlowSteps
	}
	if !o.Zoom && len(o.Zones) == 0 {
		return d
	}
	if o.Zoom {
		d.Short = zoomShort
	}
	for _, z := range o.Zones {
		d.Short = max(d.Short, int(min(math.Ceil(float64(o.Short)/min(z.Area.Width(), z.Area.Height())), maxShort)))
	}
	d.Multiple, d.MaxLong, d.Shrink = 2, 0, true
	return d
}
