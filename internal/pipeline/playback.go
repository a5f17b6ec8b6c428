package pipeline

import (
	"context"
	"sync/atomic"
	"time"

	"tubelet/decode"
	"tubelet/ingest"
	"tubelet/internal/evidence"
	"tubelet/publish"
	"tubelet/smooth"
)

// playback is one file or one connection of a camera, on its way through all the stages.
type playback struct {
	*camera
	engine   engine
	stages   chain
	session  *ingest.Session    // nil for a file
	recorder *evidence.Recorder // nil if no evidence is kept
	decoded  ingest.Session     // what the decoder reads, after the recorder
	newest   atomic.Pointer[decode.Frame]

	began time.Time
	open  map[int]publish.Event // the last message of each open event, by its track
}

func (c *camera) playFile(ctx context.Context, e engine) error {
	return (&playback{camera: c, engine: e}).run(ctx, FileDecoder(ctx, c.URL))
}

func (c *camera) playSession(ctx context.Context, e engine, s *ingest.Session) error {
	p := &playback{camera: c, engine: e, session: s, decoded: ingest.Session{Track: s.Track, Packets: s.Packets}}
	if store := c.watcher.outputs.store; store != nil {
		p.recorder = store.NewRecorder(s.Track, c.lag())
		defer p.recorder.Close()
		recording, stop := context.WithCancel(ctx)
		defer stop()
		packets := make(chan ingest.Packet)
		p.decoded.Packets = packets
		go p.record(recording, packets)
	}
	return p.run(ctx, func(o decode.Options, out chan<- decode.Frame) error { return decode.Packets(ctx, &p.decoded, o, out) })
}

func (p *playback) record(ctx context.Context, out chan<- ingest.Packet) {
	defer close(out)
	for packet := range p.session.Packets {
		p.recorder.Add(packet)
		select {
		case out <- packet:
		case <-ctx.Done():
			return
		}
	}
}

// run leaves no event open.
func (p *playback) run(ctx context.Context, source Decoder) error {
	live := p.session != nil
	p.began, p.open = time.Now(), map[int]publish.Event{}
	results := p.engine.results(ctx, &p.stages, p.Camera, live, source)
	clips := stage(&p.stages, func(out chan<- smooth.Clip) error {
		scorer := p.NewScorer()
		for r := range results {
			if live {
				p.health.count(progress{r, int(p.session.Damaged.Load() + p.decoded.Damaged.Load())}, time.Now())
			}
			p.newest.Store(r.Clip.Last())
			out <- scorer.Score(r)
		}
		return nil
	})
	reports := stage(&p.stages, func(out chan<- smooth.Report) error {
		// Smoothing outlasts ctx, to end the events when the earlier stages have stopped.
		return smooth.Run(context.WithoutCancel(ctx), clips, smooth.Options{Rules: p.Rules, Hop: p.engine.cfg.Clip.Hop, Whole: !live}, out)
	})

	for r := range reports {
		reason := publish.ReasonEnded
		switch {
		case !r.Final:
			for _, s := range p.scores(r) {
				p.watcher.outputs.Publisher.Scores(s)
			}
		case ctx.Err() != nil:
			reason = publish.ReasonShutdown
		case live:
			reason = publish.ReasonCameraLost
		default:
			reason = publish.ReasonSourceEnded
		}
		for _, change := range r.Changes {
			p.watcher.emit(p.event(r, change, reason))
		}
	}
	return p.stages.wait()
}
