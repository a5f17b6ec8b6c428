package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Handler is what a worker does for its member. Only Describe is called from another goroutine.
type Handler interface {
	// Describe says how the worker is doing.
	Describe() Worker
	// Configure takes a new site, or again one that it refused. It returns all cameras of the one now in use.
	Configure(Config) (cameras []string, ok bool)
	// Watch returns once no camera but these is watched.
	Watch(cameras []string)
}

// Member is one worker's part in a cluster.
type Member struct {
	*Cluster
	holder holder
	status atomic.Pointer[Status]

	handler Handler
	lose    context.CancelCauseFunc
	created time.Time // of the state bucket
	view
	feed       feed
	session    string
	since      time.Time         // of the session
	cameras    map[string]string // all of the site's, by key
	configured uint64            // the revision of the site in use
	tried      uint64            // the last that was offered to the worker
	retry      time.Time
	watched    []string
	released   map[string]uint64 // the revision that each release may have replaced
	expected   [2]uint64         // what the feed should have brought by the next check
	checked    time.Time
	keys       map[string]string // of those cameras, by name
}

// NewMember returns one that has not joined yet.
func (c *Cluster) NewMember() *Member {
	return &Member{Cluster: c, holder: holder{kv: c.leaseBucket}, view: newView(), feed: feed{stop: func() {}}, released: map[string]uint64{}}
}

// Owns reports whether the worker may speak for its cameras. It turns false a second before any other can take them.
func (m *Member) Owns() bool {
	l, s := m.holder.current.Load(), m.status.Load()
	return l.trusted() && s != nil && s.session == l.session
}

// Status is the cluster as this member last saw it.
func (m *Member) Status() *Status { return m.status.Load() }

// ErrLost says that the buckets were deleted or made anew, so that the cluster must be opened again.
var ErrLost = errors.New("the cluster's buckets have been lost")

// Run takes part until ctx ends, or until ErrLost. It then stops its cameras, and frees them at once.
func (m *Member) Run(ctx context.Context, d Handler) error {
	m.handler = d
	ctx, m.lose = context.WithCancelCause(ctx)
	defer m.lose(nil)
	var renewing sync.WaitGroup
	renewing.Go(func() { m.keepLease(ctx) })
	for beats := time.Tick(beat / 4); ctx.Err() == nil; m.step(ctx) {
		select {
		case e, ok := <-m.feed.leases:
			m.take(e, ok, m.noteLease)
		case e, ok := <-m.feed.state:
			m.take(e, ok, m.noteState)
		case <-beats:
		case <-ctx.Done():
		}
	}
	renewing.Wait()
	m.watch(nil)
	if l := m.holder.current.Swap(nil); l != nil {
		farewell, cancel := context.WithTimeout(context.WithoutCancel(ctx), beat)
		defer cancel()
		_, _ = m.leaseBucket.Put(farewell, l.session, over) // or else it expires
	}
	if errors.Is(context.Cause(ctx), ErrLost) {
		return ErrLost
	}
	return nil
}

func (m *Member) keepLease(ctx context.Context) {
	for failing := false; ctx.Err() == nil; {
		began, err := time.Now(), m.holder.renew(ctx, m.handler.Describe())
		if err != nil && !failing && ctx.Err() == nil {
			m.log.Warn("cannot renew the lease; the cameras stop unless that mends", "within", leaseTrust, "error", err)
		} else if err == nil && failing {
			m.log.Info("the lease is renewed")
		}
		pause := beat
		if failing = err != nil; failing {
			pause = beat / 4
		}
		select {
		case <-time.After(pause - time.Since(began)):
		case <-ctx.Done():
		}
	}
}

// take notes an entry and all that wait behind it.
func (m *Member) take(e jetstream.KeyValueEntry, open bool, note func(jetstream.KeyValueEntry)) {
	if !open || e == nil {
		m.feed.stop()
		m.feed = feed{stop: m.feed.stop}
		return
	}
	note(e)
	for range len(m.feed.state) {
		if e := <-m.feed.state; e != nil {
			m.noteState(e)
		}
	}
}

func (m *Member) step(ctx context.Context) {
	l := m.holder.current.Load()
	if !l.trusted() || l.session != m.session {
		m.watch(nil)
	}
	if m.check(ctx, l); l.trusted() && ctx.Err() == nil && m.following(ctx) {
		if l.session != m.session {
			m.session, m.since = l.session, time.Now()
			clear(m.released)
		}
		m.configure()
		m.assign(ctx)
	}
	status := m.report(m.Name, m.site.Cameras, func(name string) string { return m.keys[name] })
	status.session, status.First = m.session, m.first() == m.session
	status.Configured = m.site.Revision > 0
	m.status.Store(&status)
}

// check looks at the state bucket every other beat. A watcher whose server has died says nothing for a
// long time, so it is dropped once it is behind what its bucket is known to have held at the last check.
func (m *Member) check(ctx context.Context, l *lease) {
	if time.Since(m.checked) < 2*beat {
		return
	}
	if m.leasesAt < m.expected[0] || m.stateAt < m.expected[1] {
		m.take(nil, false, nil)
	}
	request, cancel := context.WithTimeout(ctx, beat)
	defer cancel()
	status, err := m.stateBucket.Status(request)
	if m.checked = time.Now(); err == nil {
		info := status.(*jetstream.KeyValueBucketStatus).StreamInfo()
		if m.created = cmp.Or(m.created, info.Created); info.Created.Sub(m.created).Abs() > beat {
			m.lose(ErrLost)
		}
		m.expected[1] = info.State.LastSeq
	} else if errors.Is(err, jetstream.ErrStreamNotFound) {
		m.lose(ErrLost)
	}
	if l != nil {
		m.expected[0] = l.revision
	}
}

// following reports whether the view is being kept up to date.
func (m *Member) following(ctx context.Context) bool {
	if m.feed.leases == nil {
		m.feed, _ = m.follow(ctx, &m.view) // tried again at the next step; the lease reports what ails NATS
		m.expected = [2]uint64{}
	}
	return m.feed.leases != nil
}

func (m *Member) configure() {
	if m.site.Revision == m.configured || m.site.Revision == m.tried && time.Now().Before(m.retry) {
		return
	}
	names, ok := m.handler.Configure(m.site)
	if m.tried, m.retry = m.site.Revision, time.Now().Add(5*beat); ok {
		m.configured = m.site.Revision
	}
	m.cameras, m.keys = map[string]string{}, map[string]string{}
	for _, name := range m.site.Cameras {
		m.keys[name] = cameraKey(name)
	}
	for _, name := range names {
		m.cameras[cameraKey(name)] = name
	}
}

func (m *Member) watch(cameras []string) {
	if slices.Sort(cameras); !slices.Equal(cameras, m.watched) {
		m.watched = cameras
		m.handler.Watch(cameras)
	}
}
