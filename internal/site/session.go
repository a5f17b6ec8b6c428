package site

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"tubelet/internal/cluster"
	"tubelet/internal/config"
	"tubelet/internal/setup"
	"tubelet/publish"
)

// session is a worker's connection to one making of a cluster's buckets.
type session struct {
	*cluster.Cluster
	member   *cluster.Member
	bulk     *cluster.Cluster                 // on a connection of its own, so that clips do not delay the lease
	evidence atomic.Pointer[cluster.Evidence] // nil if none is kept
	hangUp   context.CancelFunc
}

// openSession gives up when ctx ends. The session itself lasts until it is closed.
func openSession(ctx context.Context, cfg config.Config, log *slog.Logger) (_ *session, err error) {
	life, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, hangUp)()
	open := func() (*cluster.Cluster, error) {
		js, err := publish.Connect(life, setup.NATS(cfg, log))
		if err != nil {
			return nil, err
		}
		context.AfterFunc(life, js.Conn().Close)
		return cluster.Open(ctx, js, cfg.Cluster, cfg.NATS.Replicas, log)
	}
	s := &session{hangUp: hangUp}
	s.Cluster, err = open()
	if err == nil {
		s.bulk, err = open()
	}
	if err != nil {
		hangUp()
		return nil, err
	}
	s.member = s.NewMember()
	return s, nil
}

// close gives evidence a moment to be shared. A nil session has nothing to close.
func (s *session) close() {
	if s == nil {
		return
	}
	if evidence := s.evidence.Load(); evidence != nil {
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		evidence.Close(ctx)
	}
	s.hangUp()
}
