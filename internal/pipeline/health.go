package pipeline

import (
	"fmt"
	"sync"
	"time"

	"tubelet/infer"
	"tubelet/ingest"
	"tubelet/publish"
)

// review is how often a camera's share of shed frames is judged.
const review = 5 * time.Second

// Stats is a camera's state, and its counts since the start.
type Stats struct {
	State publish.State
	// Clips were judged; Shed frames were dropped because the model had no time for them.
	Clips, Shed int
	infer.Work
}

// health follows a camera's state. Only stats is read by other goroutines.
type health struct {
	camera string
	report func(publish.Status)

	mu    sync.Mutex
	stats Stats

	online   ingest.Status
	reviewed Stats
	since    time.Time
}

func (h *health) snapshot() Stats {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.stats
}

func (h *health) set(state publish.State, reason, detail string) {
	h.mu.Lock()
	h.stats.State = state
	h.mu.Unlock()
	h.report(publish.Status{Camera: h.camera, State: state, Reason: reason, Detail: detail})
}

func (h *health) connection(s ingest.Status) {
	h.online, h.reviewed, h.since = s, h.snapshot(), time.Now()
	h.set(publish.State(s.State), string(s.Reason), s.Detail)
}

// count adds what a view has done between two of its results.
func (h *health) count(last, r infer.Result, now time.Time) {
	h.mu.Lock()
	h.stats.Clips++
	h.stats.Shed += r.Shed - last.Shed
	h.stats.Frames += r.Work.Frames - last.Work.Frames
	h.stats.Patches += r.Work.Patches - last.Work.Patches
	h.stats.Computed += r.Work.Computed - last.Work.Computed
	stats := h.stats
	h.mu.Unlock()

	if now.Sub(h.since) < review {
		return
	}
	shed, seen := stats.Shed-h.reviewed.Shed, stats.Frames-h.reviewed.Frames
	h.reviewed, h.since = stats, now
	switch {
	case shed > 0 && stats.State == publish.Online:
		h.set(publish.Degraded, "shedding", fmt.Sprintf(
			"%d%% of the frames are dropped, as the machine is too busy; watch fewer cameras, or their smaller streams", 100*shed/(shed+seen)))
	case shed == 0 && stats.State == publish.Degraded:
		h.set(publish.Online, string(h.online.Reason), h.online.Detail)
	}
}
