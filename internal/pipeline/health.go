package pipeline

import (
	"bytes"
	"fmt"
	"sync"
	"time"

	"tubelet/event"
	"tubelet/infer"
	"tubelet/ingest"
)

const (
	// review is how often a connected camera's state is judged.
	review = 5 * time.Second
	// stillness is how long not one pixel may change. A real sensor's noise shows at each keyframe.
	stillness = 2 * time.Minute
)

// The reasons of the degraded state.
const (
	shedding = "shedding"
	damaged  = "damaged"
	frozen   = "frozen"
)

// Stats is a camera's state, and its counts since the start.
type Stats struct {
	State  event.State `json:"state"`
	Reason string      `json:"reason"`
	Detail string      `json:"detail"`
	// Clips were judged. Shed frames were dropped because the model had no time for them, and
	// Damaged pictures, at the camera's own rate, because packets were lost.
	Clips   int `json:"clips"`
	Shed    int `json:"shed"`
	Damaged int `json:"damaged"`
	infer.Work
}

// progress is what a connection has done so far.
type progress struct {
	infer.Result
	damaged int
}

// health follows a camera's state. Only stats is read by other goroutines.
type health struct {
	camera string
	report func(event.Status)

	mu    sync.Mutex
	stats Stats

	link           ingest.Status
	last           progress
	reviewed       Stats
	since, changed time.Time // the last review, and the last change of the picture
}

func (h *health) snapshot() Stats {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.stats
}

func (h *health) set(state event.State, reason, detail string) {
	h.mu.Lock()
	h.stats.State, h.stats.Reason, h.stats.Detail = state, reason, detail
	h.mu.Unlock()
	h.report(event.Status{Camera: h.camera, State: state, Reason: reason, Detail: detail})
}

func (h *health) connection(s ingest.Status) {
	h.link, h.last, h.reviewed, h.since = s, progress{}, h.snapshot(), time.Now()
	h.set(event.State(s.State), string(s.Reason), s.Detail)
}

func (h *health) count(p progress, now time.Time) {
	h.mu.Lock()
	h.stats.Clips++
	h.stats.Shed += p.Shed - h.last.Shed
	h.stats.Damaged += p.damaged - h.last.damaged
	h.stats.Frames += p.Work.Frames - h.last.Work.Frames
	h.stats.Patches += p.Work.Patches - h.last.Work.Patches
	h.stats.Computed += p.Work.Computed - h.last.Work.Computed
	h.mu.Unlock()
	if h.last.Clip.Frames == nil || !bytes.Equal(p.Clip.Last().Pix, h.last.Clip.Last().Pix) {
		h.changed = now
	}
	h.last = p
	if now.Sub(h.since) >= review {
		h.judge(now)
	}
}

func (h *health) judge(now time.Time) {
	stats := h.snapshot()
	shed, seen, lost := stats.Shed-h.reviewed.Shed, stats.Frames-h.reviewed.Frames, stats.Damaged-h.reviewed.Damaged
	h.reviewed, h.since = stats, now
	state := event.Degraded
	var reason, detail string
	switch {
	case now.Sub(h.changed) >= stillness:
		reason, detail = frozen, "the picture has not changed at all for two minutes; check that the camera is not hung or covered"
	case shed > 0:
		reason, detail = shedding, fmt.Sprintf(
			"%d%% of the frames are dropped, as the machine is too busy; watch fewer cameras, or their smaller streams", 100*shed/(shed+seen))
	case lost > 0:
		reason, detail = damaged, fmt.Sprintf("%d pictures were left out after lost packets; check the network and the load, and use TCP", lost)
	default:
		state, reason, detail = event.Online, string(h.link.Reason), h.link.Detail
	}
	if reason != stats.Reason {
		h.set(state, reason, detail)
	}
}
