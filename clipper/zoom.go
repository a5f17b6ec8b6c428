package clipper

import (
	"slices"
	"time"

	"tubelet/video"
)

const (
	// maxZooms bounds a camera's cost. Views that there are keep their places.
	maxZooms = 4
	// A crop's height is margin times that of the motion, and from leastZoom to mostZoom of the
	// picture's short side. What needs more is large enough in the whole picture.
	margin              = 1.35
	leastZoom, mostZoom = 0.26, 0.7
	// linger is how long a view outlasts its motion, so that it sees whether someone stays down.
	linger = 2 * time.Second
)

// zoom follows each moving region with a crop that moves only when it must. A crop covers the motion
// of a whole clip and is applied to all its frames, so no clip has a jump in it.
type zoom struct {
	views   []*zoomed
	started int
}

type zoomed struct {
	*lens
	moved time.Duration // when there last was motion in it
}

// follow takes the regions that moved in a clip, and its last frame.
func (z *zoom) follow(o Options, regions []video.Box, source *video.Frame) (lenses []*lens) {
	now, shape := source.Time, float64(source.Width)/float64(source.Height)
	claimed := func(v *zoomed) bool { return v.moved == now }

	// Steady views first, so that a view is never taken from motion that it holds.
	regions = slices.DeleteFunc(regions, func(r video.Box) bool {
		at := slices.IndexFunc(z.views, func(v *zoomed) bool {
			return v.crop.Box.Contains(r) && 2*frame(r, shape).Height() > v.crop.Box.Height()
		})
		if at >= 0 {
			z.views[at].moved = now
		}
		return at >= 0
	})
	for _, r := range regions {
		crop := video.Crop{Box: frame(r, shape)}
		in := slices.IndexFunc(o.Zones, func(zone Zone) bool { return zone.Area.Contains(r.Centre()) })
		if in >= 0 {
			crop.Zone = o.Zones[in].Name
		}
		if crop.Box.Height() > mostZoom*min(shape, 1) || in < 0 && o.ZonesOnly ||
			slices.ContainsFunc(z.views, func(v *zoomed) bool { return claimed(v) && v.crop.Box.Contains(r) }) {
			continue
		}
		if at := slices.IndexFunc(z.views, func(v *zoomed) bool { return !claimed(v) && v.crop.Box.Overlaps(r) }); at >= 0 {
			crop.ID = z.views[at].crop.ID
			z.views[at] = &zoomed{o.newLens(crop, source), now}
		} else if len(z.views) < maxZooms {
			z.started++
			crop.ID = len(o.Zones) + z.started
			z.views = append(z.views, &zoomed{o.newLens(crop, source), now})
		}
	}
	z.views = slices.DeleteFunc(z.views, func(v *zoomed) bool { return now-v.moved > linger })
	for _, v := range z.views {
		lenses = append(lenses, v.lens)
	}
	return lenses
}

// frame returns the crop for a region of a picture of some shape: from 4:3 to 2:1, and inside the picture.
func frame(r video.Box, shape float64) video.Box {
	needed := 1.2 * r.Width() * shape // in the picture's heights
	height := min(max(margin*r.Height(), needed/2, leastZoom*min(shape, 1)), 1)
	width := min(max(needed, height*4/3)/shape, 1)
	c := r.Centre()
	left, top := min(max(c[0]-width/2, 0), 1-width), min(max(c[1]-height/2, 0), 1-height)
	return video.Box{left, top, min(left+width, 1), min(top+height, 1)}
}
