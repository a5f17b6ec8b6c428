package sink

import (
	"context"
	"log/slog"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"time"

	"tubelet/event"
	"tubelet/internal/evidence"
	"tubelet/internal/queue"
)

// evidenceWait is how long a start waits for its picture and clip. It then goes without them.
const evidenceWait = 2 * time.Second

// Evidence saves the picture and the clip of each event of a live camera.
type Evidence struct {
	settings atomic.Pointer[EvidenceSettings]
	queue    *queue.Queue[func()]
	open     map[string]links // by event ID; only the intake uses it
}

// EvidenceSettings may change at any time.
type EvidenceSettings struct {
	// Store is nil if none is kept.
	Store *evidence.Store
	// Link, if set, gives a file's URL on the web server.
	Link func(name string) string
}

type links struct{ snapshot, clip string }

func newEvidence(log *slog.Logger) *Evidence {
	e := &Evidence{open: map[string]links{}}
	e.settings.Store(new(EvidenceSettings))
	e.queue = queue.New(queue.Options[func()]{
		Size:    100, // each may hold a frame
		Deliver: queue.Infallible(func(write func()) { write() }),
		OnDone:  warnOfShedding[func()]("evidence", log),
	})
	return e
}

// Configure takes other settings.
func (e *Evidence) Configure(s EvidenceSettings) { e.settings.Store(&s) }

// Store is nil if no evidence is kept.
func (e *Evidence) Store() *evidence.Store { return e.settings.Load().Store }

// link returns a message's event with the links to its evidence.
func (e *Evidence) link(m message) event.Event {
	linked := m.event
	if m.recorder == nil {
		return linked
	}
	if linked.Type == event.Start {
		e.open[linked.ID] = e.save(m)
	}
	linked.Snapshot = e.open[linked.ID].snapshot
	linked.Clip = e.open[linked.ID].clip
	if linked.Type == event.End {
		delete(e.open, linked.ID)
		e.queue.Push(func() { m.recorder.End(linked.ID, linked.EndedAt) })
	}
	return linked
}

func (e *Evidence) save(m message) links {
	s := e.settings.Load()
	if s.Store == nil || e.queue.Stats().Busy >= evidenceWait {
		return links{}
	}
	saved := make(chan links, 1)
	e.queue.Push(func() {
		snapshot := s.Store.Snapshot(m.event.ID, m.frame)
		clip := m.recorder.Start(s.Store, m.event.ID, m.event.StartedAt)
		saved <- links{s.url(snapshot), s.url(clip)}
	})
	select {
	case l := <-saved:
		return l
	case <-time.After(evidenceWait):
		return links{}
	}
}

// url is empty for a file that could not be made.
func (s *EvidenceSettings) url(name string) string {
	switch {
	case name == "":
		return ""
	case s.Link != nil:
		return s.Link(name)
	}
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(s.Store.Dir, name))}).String()
}

func (e *Evidence) close(ctx context.Context) {
	e.queue.Close(ctx)
	if store := e.Store(); store != nil {
		writing, cancel := context.WithTimeout(context.Background(), closeGrace)
		defer cancel()
		within(writing, store.Wait)
	}
}
