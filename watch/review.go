package watch

import (
	"fmt"
	"time"

	"tubelet/event"
)

// review counts frames since it began.
type review struct {
	began                          time.Time
	arrived, judged, shed, damaged int
}

// slowness says if so few frames came that a clip seldom has two.
func (r review) slowness(frameGap time.Duration) finding {
	if slowShare*time.Duration(r.arrived)*frameGap >= time.Since(r.began) {
		return finding{}
	}
	const detail = "too few pictures arrive to see an action; raise the camera's frame rate, or its timeout if it sends little while all is still"
	return finding{event.Degraded, Slow, detail, r.began}
}

// loss says what was dropped, if anything was. A camera that is left under half its frames by that is blind.
func (r review) loss(frameGap time.Duration) finding {
	f := finding{state: event.Degraded}
	switch {
	case r.shed > 0:
		f.reason = Shedding
		f.detail = fmt.Sprintf("%d%% of the frames are dropped, as the machine is too busy; watch fewer cameras, or their smaller streams",
			100*r.shed/(r.shed+r.judged))
	case r.damaged > 0:
		f.reason = Damaged
		f.detail = fmt.Sprintf("%d pictures were left out after lost packets; check the network and the load, and use TCP", r.damaged)
	default:
		return finding{}
	}
	if time.Duration(r.judged)*frameGap < time.Since(r.began)/2 {
		f.blindSince = r.began
	}
	return f
}
