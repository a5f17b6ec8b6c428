package notify

import (
	"context"
	"log/slog"
	"reflect"
	"sync/atomic"
	"time"

	"tubelet/internal/queue"
)

const (
	// retryFor is how long a notice is tried for.
	retryFor = 24 * time.Hour
	// maxQueued is how many notices wait for a target. Beyond that the oldest goes.
	maxQueued = 1000
)

// sender is one target's queue. The notifier's mutex guards place and outages.
type sender struct {
	key      string
	spool    *spool
	queue    *queue.Queue[pending]
	settings atomic.Pointer[senderSettings]
	failure  atomic.Pointer[failure] // of the last try, if it failed

	place   int               // among the targets, from 1; 0 once it has left the configuration
	outages map[string]outage // by the part's name
}

type senderSettings struct {
	Target
	log *slog.Logger
}

// failure counts only for as long as the target is as it was.
type failure struct {
	target Target
	err    error
}

func newSender(key string, spool *spool) *sender {
	s := &sender{key: key, spool: spool, outages: map[string]outage{}}
	s.queue = queue.New(queue.Options[pending]{
		Size: maxQueued, RetryFor: retryFor, MaxPause: 30 * time.Second,
		Deliver: s.post,
		OnRetry: func(err error) { s.log().Warn("cannot notify; trying again", "error", err) },
		OnDone: func(p pending, err error) {
			spool.remove(p)
			if err != nil {
				s.log().Error("a notice was not delivered", "text", p.Text, "error", err)
			}
		},
	})
	return s
}

func (s *sender) configure(t Target, place int, log *slog.Logger) {
	s.place = place
	s.settings.Store(&senderSettings{t, log.With("notify", place)})
}

func (s *sender) target() Target    { return s.settings.Load().Target }
func (s *sender) log() *slog.Logger { return s.settings.Load().log }

func (s *sender) send(n Notice, dir string) { s.queue.Push(s.spool.add(n, dir, s.key)) }

func (s *sender) post(ctx context.Context, p pending) error {
	t := s.target()
	err := t.Post(ctx, p.Notice)
	if err != nil {
		s.failure.Store(&failure{t, err})
	} else {
		s.failure.Store(nil)
	}
	return err
}

func (s *sender) fault() string {
	if f := s.failure.Load(); f != nil && reflect.DeepEqual(f.target, s.target()) {
		return f.err.Error()
	}
	return ""
}

func (s *sender) close(ctx context.Context) {
	s.queue.Close(ctx)
	if left := s.queue.Stats().Waiting; left > 0 {
		s.log().Warn("notices were not delivered in time; with a data folder, the next start sends them", "notices", left)
	}
}
