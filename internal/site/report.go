package site

import (
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"tubelet/event"
	"tubelet/internal/notify"
	"tubelet/internal/queue"
	"tubelet/watch"
)

// noRoom is what ails a camera that is unwatched.
const noRoom = "no worker has room for it; add one, or raise --capacity"

// Report is the health of a run.
type Report struct {
	// Cameras holds the live ones, by name.
	Cameras map[string]watch.Health `json:"cameras"`
	// Unwatched lists those of a cluster that nobody has. Only one worker reports them.
	Unwatched []string `json:"unwatched,omitempty"`
	// NATS, Disk, Cluster and Config say what is wrong, if anything is, and Notify does for targets by their places.
	NATS    string         `json:"nats,omitempty"`
	Disk    string         `json:"disk,omitempty"`
	Cluster string         `json:"cluster,omitempty"`
	Config  string         `json:"config,omitempty"`
	Notify  map[int]string `json:"notify,omitempty"`
	// Outbox is the number of messages that wait for NATS.
	Outbox     int                    `json:"outbox"`
	Sinks      map[string]queue.Stats `json:"sinks"`
	Goroutines int                    `json:"goroutines"`
	// Memory is the bytes that the Go runtime holds.
	Memory uint64 `json:"memory"`
	// Busy is the time spent in the model, divided by its threads.
	Busy time.Duration `json:"-"`

	diskSince time.Time
	elsewhere []string // the cameras that are sound on other workers
}

// Report returns the present health. It waits for nothing.
func (s *Site) Report() Report {
	state := s.State()
	delivery := s.Publisher().Health()
	r := Report{
		Cameras: map[string]watch.Health{}, Config: state.Fault, Notify: map[int]string{}, Outbox: delivery.Waiting, Sinks: s.sinks.Stats(),
		Busy: state.Engine.Scheduler.Busy() / time.Duration(state.Engine.Lanes), Goroutines: runtime.NumGoroutine(), Memory: memoryHeld(),
	}
	if delivery.Broker != nil {
		r.NATS = delivery.Broker.Error()
	}
	r.Disk, r.diskSince = s.sinks.DiskFault()
	for i, fault := range s.sinks.Alarms.Faults() {
		if fault != "" {
			r.Notify[i+1] = fault
		}
	}
	if w := state.worker; w != nil {
		r.Cluster = w.fault()
		r.Unwatched = w.unwatched()
		r.elsewhere = w.soundElsewhere(state)
	}
	for name, c := range state.Cameras {
		r.Cameras[name] = c.Health()
	}
	return r
}

func memoryHeld() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}

// Healthy reports whether every camera is watched, and events and alarms are getting through.
func (r Report) Healthy() bool {
	return !slices.ContainsFunc(r.parts(0), func(p notify.Part) bool { return p.Fault != "" })
}

// parts has one for each of so many targets, even if it is sound.
func (r Report) parts(targets int) []notify.Part {
	parts := []notify.Part{
		{Name: "NATS", Fault: r.NATS}, {Name: "The data folder", Fault: r.Disk, Since: r.diskSince}, {Name: "The cluster", Fault: r.Cluster},
	}
	for place := range r.Notify {
		targets = max(targets, place)
	}
	for place := 1; place <= targets; place++ {
		parts = append(parts, notify.Part{Name: fmt.Sprint("Notify target ", place), Target: place, Fault: r.Notify[place]})
	}
	for _, name := range r.Unwatched {
		parts = append(parts, notify.Part{Name: "Camera " + name, Camera: name, Fault: noRoom})
	}
	for _, name := range r.elsewhere { // so that an outage which was told here gets its recovery
		parts = append(parts, notify.Part{Name: "Camera " + name, Camera: name})
	}
	for name, h := range r.Cameras {
		p := notify.Part{Name: "Camera " + name, Camera: name, Since: h.BlindSince}
		if h.Blind() {
			p.Fault = h.Detail
		} else if h.Reason == watch.NewView {
			p.Remark = h.Detail
		}
		parts = append(parts, p)
	}
	return parts
}

// report tells the health to those who do not ask: outages to the targets, a heartbeat to NATS, and a ping to
// a monitor elsewhere. It goes by the State alone, so it goes on whatever the owner is waiting for.
func (s *Site) report() {
	pings := s.newPinger()
	defer pings.Close(s.life)
	var pinged time.Time
	seconds := time.Tick(time.Second)
	beats := time.Tick(event.HeartbeatInterval)
	for {
		select {
		case <-seconds:
			cfg := s.State().Config
			r := s.Report()
			// A refused change is told too, though what was in force still works.
			refusal := notify.Part{Name: "The configuration", Fault: r.Config}
			s.sinks.Alarms.Review(append(r.parts(len(cfg.Notify)), refusal))
			if cfg.Ping.URL != "" && r.Healthy() && time.Since(pinged).Round(time.Second) >= cfg.Ping.Interval {
				pinged = time.Now()
				pings.Push(cfg.Ping.URL)
			}
		case now := <-beats:
			beat := event.Heartbeat{Worker: s.Worker(), At: now, Cameras: map[string]event.State{}}
			for name, c := range s.State().Cameras {
				beat.Cameras[name] = c.Health().State
			}
			s.Publisher().Heartbeat(beat)
		case <-s.life.Done():
			return
		}
	}
}

// newPinger tries each ping once, as a late one would say that all is well when it may not be.
func (s *Site) newPinger() *queue.Queue[string] {
	failing := false
	return queue.New(queue.Options[string]{Size: 1, Deliver: func(ctx context.Context, url string) error {
		err := notify.Ping(ctx, url)
		if err != nil && !failing && ctx.Err() == nil {
			s.log.Warn("cannot ping", "error", err)
		}
		failing = err != nil
		return backoff.Permanent(err)
	}})
}
