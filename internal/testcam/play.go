package testcam

import (
	"math"
	"time"

	"github.com/bluenviron/gortsplib/v5"
)

// linger lets the last packets leave before a connection is closed.
const linger = 300 * time.Millisecond

// entry returns the frame at which a camera starts, and how long it waits first. Multiples of an
// irrational number spread any count of cameras evenly.
func (v *video) entry(camera int) (first int, wait time.Duration) {
	_, place := math.Modf(float64(camera) * math.Phi)
	_, phase := math.Modf(float64(camera) * math.Sqrt2)
	first = int(place * float64(len(v.frames)))
	for first > 0 && !v.frames[first].key {
		first--
	}
	return first, time.Duration(phase * float64(time.Second))
}

// play sends the video to one viewer, until it ends or the viewer has left.
func (s *Server) play(viewer *gortsplib.ServerSession, camera int, left <-chan struct{}) {
	v, o := s.video, s.options
	first, wait := v.entry(camera)
	if o.Once {
		first = 0
	}
	first = (first + o.Skip) % len(v.frames)
	began, timer := time.Now().Add(wait), time.NewTimer(0)
	defer timer.Stop()
	stays := func(d time.Duration) bool {
		timer.Reset(d)
		select {
		case <-left:
			return false
		case <-timer.C:
			return true
		}
	}
	var sequence uint16
	for i := first; !o.Once || i < len(v.frames); i++ {
		f := v.frames[i%len(v.frames)]
		shift := time.Duration(i/len(v.frames))*v.length - v.frames[first].due
		if !stays(time.Until(began.Add(shift + f.due))) {
			return
		}
		for _, shared := range f.packets {
			p := *shared
			p.SequenceNumber, p.Timestamp = sequence, uint32((shift+f.shown).Microseconds()*9/100)
			sequence++
			if o.Alter == nil || o.Alter(i-first, &p.Header) {
				// A viewer that falls behind loses packets, as it would with a real camera.
				_ = viewer.WritePacketRTP(s.stream.Desc.Medias[0], &p)
			}
		}
	}
	if stays(linger) {
		viewer.Close()
	}
}
