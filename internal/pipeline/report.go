package pipeline

import (
	"runtime"
	"runtime/metrics"
	"time"

	"tubelet/event"
	"tubelet/internal/notify"
)

// NoRoom is what ails a camera that is unwatched.
const NoRoom = "no worker has room for it; add one, or raise --capacity"

// Report is the state of a run.
type Report struct {
	// Cameras holds the live ones, by name.
	Cameras map[string]Stats `json:"cameras"`
	// Unwatched lists those of a cluster that nobody has. Only one worker reports them.
	Unwatched []string `json:"unwatched,omitempty"`
	// NATS and Disk say what is wrong, if anything is.
	NATS string `json:"nats,omitempty"`
	Disk string `json:"disk,omitempty"`
	// Outbox is the number of messages that wait for NATS.
	Outbox     int `json:"outbox"`
	Goroutines int `json:"goroutines"`
	// Memory is the bytes that the Go runtime holds.
	Memory uint64 `json:"memory"`
	// Busy is the time spent in the model, divided by its threads.
	Busy time.Duration `json:"-"`
}

// Report returns the present state.
func (w *Watcher) Report() Report {
	memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(memory)
	delivery := w.outputs.Publisher.Health()
	r := Report{
		Cameras: map[string]Stats{}, NATS: text(delivery.Broker), Disk: text(delivery.Disk), Outbox: delivery.Waiting,
		Busy: w.scheduler.Busy() / time.Duration(w.lanes), Goroutines: runtime.NumGoroutine(), Memory: memory[0].Value.Uint64() - memory[1].Value.Uint64(),
	}
	if w.Unwatched != nil {
		r.Unwatched = w.Unwatched()
	}
	for _, c := range w.list() {
		if c.source.Live() {
			r.Cameras[c.Name] = c.health.snapshot()
		}
	}
	return r
}

func text(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// Healthy reports whether every camera is watched and events are getting through.
func (r Report) Healthy() bool {
	for _, p := range r.parts() {
		if p.Fault != "" {
			return false
		}
	}
	return true
}

func (r Report) parts() []notify.Part {
	parts := []notify.Part{{Name: "NATS", Fault: r.NATS}, {Name: "The data folder", Fault: r.Disk}}
	for _, name := range r.Unwatched {
		parts = append(parts, notify.Part{Name: "Camera " + name, Camera: name, Fault: NoRoom})
	}
	for name, s := range r.Cameras {
		p := notify.Part{Name: "Camera " + name, Camera: name}
		if s.State == event.Offline || s.Reason == frozen {
			p.Fault = s.Detail
		}
		parts = append(parts, p)
	}
	return parts
}
