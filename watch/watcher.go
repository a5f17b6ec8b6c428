package watch

import (
	"context"
	"slices"
	"sync/atomic"

	"tubelet/decode"
	"tubelet/event"
	"tubelet/infer"
	"tubelet/ingest"
	"tubelet/smooth"
	"tubelet/video"
)

// Hooks are told what a Watcher finds. Each may be nil. They are called on the camera's own goroutines, so
// one that waits holds the camera up. Calls to one hook do not overlap.
type Hooks struct {
	// OnEvent gets each message of each event, with the newest frame.
	OnEvent func(event.Event, *video.Frame)
	// OnClip gets each clip, after its events.
	OnClip func(Judgement)
	// OnStatus gets each change of a live camera's state.
	OnStatus func(event.Status)

	// OnConnect and OnDisconnect enclose all that comes of one connection, and OnPacket gets its video.
	OnConnect    func(ingest.Track)
	OnPacket     func(ingest.Packet)
	OnDisconnect func()

	// Paused, while it is true, leaves clips unjudged.
	Paused func() bool
}

// Judgement is what was made of one clip.
type Judgement struct {
	Result infer.Result
	Report smooth.Report
	// Scores has a message for each zone, and one for the rest of the picture.
	Scores []event.Scores
}

// Stop is a cause with which to cancel a watcher's context, so that its events end for another reason than shutdown.
type Stop event.Reason

func (s Stop) Error() string { return string(s) }

// Watcher turns one camera into events.
type Watcher struct {
	hooks    Hooks
	pipeline atomic.Pointer[Pipeline]
	monitor  *monitor

	// Tests replace these.
	connect func(context.Context, ingest.Source, func(context.Context, *ingest.Session) error, func(ingest.Status)) error
	decode  func(context.Context, *ingest.Session, decode.Options, chan<- video.Frame) error
}

// NewWatcher returns a watcher that has yet to run.
func (p *Pipeline) NewWatcher(h Hooks) *Watcher {
	w := &Watcher{hooks: h, monitor: newMonitor(p, h.OnStatus), connect: ingest.Watch, decode: decode.Packets}
	w.pipeline.Store(p)
	return w
}

// Pipeline is the one in use.
func (w *Watcher) Pipeline() *Pipeline { return w.pipeline.Load() }

// Health is the present state of a live camera. It never waits.
func (w *Watcher) Health() Health { return *w.monitor.published.Load() }

// Update takes a pipeline that differs in its actions alone, and reports whether this one does. Open events
// carry on, but for those of an action that has gone.
func (w *Watcher) Update(next *Pipeline) bool {
	now := w.Pipeline()
	if !now.sameClips(next) || !slices.Equal(now.Camera.IgnoreTamper, next.Camera.IgnoreTamper) {
		return false
	}
	w.pipeline.Store(next)
	return true
}

// Inherit carries over how a camera should look from a watcher of it that has ended, so that a change of settings
// does not pass a camera that is turned away as sound. It is to be called before Run.
func (w *Watcher) Inherit(old *Watcher) {
	now, before := w.Pipeline().Camera, old.Pipeline().Camera
	if now.Source.URL == before.Source.URL && now.Rotate == before.Rotate && slices.Equal(now.Ignore, before.Ignore) {
		w.monitor.inherit(old.monitor)
	}
}

// Run watches until a file or ctx ends, and leaves no event open. For a live camera it fails only if trying
// again cannot help. It may be called once.
func (w *Watcher) Run(ctx context.Context) error {
	p := w.Pipeline()
	source := p.Camera.Source
	if !source.Live() {
		return newPlayback(w).run(ctx, FileDecoder(source.URL))
	}
	p.Engine.cameras.Add(1)
	defer p.Engine.cameras.Add(-1)
	go w.monitor.run()
	defer w.monitor.close()

	err := w.connect(ctx, source, w.play, w.monitor.setLink)
	if err != nil {
		w.monitor.setLink(ingest.Status{State: ingest.Offline, Reason: ingest.Unsupported, Detail: err.Error()})
	}
	return err
}

// play takes one connection through the stages.
func (w *Watcher) play(ctx context.Context, session *ingest.Session) error {
	if w.hooks.OnConnect != nil {
		w.hooks.OnConnect(session.Track)
	}
	if w.hooks.OnDisconnect != nil {
		defer w.hooks.OnDisconnect()
	}
	p := newPlayback(w)
	p.live = true
	c := newConnection(session, &p.stages)
	w.monitor.setConnection(c)
	return p.run(ctx, func(ctx context.Context, o decode.Options, out chan<- video.Frame) error {
		o.Yield = w.Pipeline().Engine.crowded()
		return c.relay(ctx, w.hooks.OnPacket, func(ctx context.Context, s *ingest.Session) error { return w.decode(ctx, s, o, out) })
	})
}
