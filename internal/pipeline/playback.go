package pipeline

import (
	"cmp"
	"context"
	"errors"
	"time"

	"tubelet/decode"
	"tubelet/event"
	"tubelet/ingest"
	"tubelet/internal/evidence"
	"tubelet/smooth"
	"tubelet/video"
)

// crowd is the cameras for each core beyond which decoders yield to the model. The system shares a full
// machine out by thread, so they would take nearly all of it. Fewer keep their priority against other programs.
const crowd = 16

// playback is one file or one connection of a camera, on its way through all the stages.
type playback struct {
	*camera
	stages   chain
	session  *ingest.Session    // nil for a file
	recorder *evidence.Recorder // nil if no evidence is kept
	decoded  ingest.Session     // what the decoder reads, after the recorder

	began time.Time
	open  map[int]event.Event // the last message of each open event, by its track
}

func (c *camera) playFile(ctx context.Context) error {
	return (&playback{camera: c}).run(ctx, FileDecoder(ctx, c.URL))
}

func (c *camera) playSession(ctx context.Context, s *ingest.Session) error {
	p := &playback{camera: c, session: s, decoded: ingest.Session{Track: s.Track, Packets: s.Packets}}
	if store := c.watcher.outputs.Evidence; store != nil {
		p.recorder = store.NewRecorder(s.Track, c.lag())
		defer p.recorder.Close()
	}
	if p.recorder != nil || s.Track.Codec == ingest.MJPEG {
		recording, stop := context.WithCancel(ctx)
		defer stop()
		packets := make(chan ingest.Packet)
		p.decoded.Packets = packets
		go p.record(recording, packets)
	}
	shape := cmp.Or(s.Track.Aspect, float64(s.Track.Width)/float64(max(s.Track.Height, 1)))
	if (s.Track.Rotate+c.Rotate)%180 != 0 && shape > 0 {
		shape = 1 / shape
	}
	c.sight.reset(cmp.Or(c.Aspect, shape))
	defer c.sight.reset(0)
	return p.run(ctx, func(o decode.Options, out chan<- video.Frame) error {
		o.Yield = len(c.watcher.list()) > crowd*c.watcher.lanes
		return decode.Packets(ctx, &p.decoded, o, out)
	})
}

func (p *playback) record(ctx context.Context, out chan<- ingest.Packet) {
	defer close(out)
	track := p.session.Track
	showable := track.Codec == ingest.MJPEG && track.Rotate == 0 && p.Rotate == 0 && p.Aspect == 0 && p.Ignore == nil
	for packet := range p.session.Packets {
		if p.recorder != nil {
			p.recorder.Add(packet)
		}
		if showable {
			p.sight.take(packet.Units[0])
		}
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
	p.began, p.open = time.Now(), map[int]event.Event{}
	results := p.engine.results(ctx, &p.stages, p.Camera, live, source)
	scorer := p.watchlist.Load().NewScorer()
	smoothing := smooth.Options{Rules: scorer.Rules, Hop: p.engine.cfg.Clip.Hop, Whole: !live}
	clips := stage(&p.stages, func(out chan<- smooth.Clip) error {
		for r := range results {
			if live {
				p.health.count(progress{r, int(p.session.Damaged.Load() + p.decoded.Damaged.Load())}, time.Now())
			}
			if !p.watcher.owns() {
				continue
			}
			p.sight.see(r)
			var rules []smooth.Rule
			if w := p.watchlist.Load(); w != scorer.Watchlist {
				scorer.Switch(w)
				rules = w.Rules
			}
			clip := scorer.Score(r)
			clip.Rules = rules
			out <- clip
		}
		return nil
	})
	reports := stage(&p.stages, func(out chan<- smooth.Report) error {
		// Smoothing outlasts ctx, to end the events when the earlier stages have stopped.
		return smooth.Run(context.WithoutCancel(ctx), clips, smoothing, out)
	})

	for r := range reports {
		reason := event.ReasonEnded
		switch why, given := errors.AsType[stopped](context.Cause(ctx)); {
		case !r.Final:
			for _, s := range p.scores(r) {
				p.watcher.outputs.Publisher.Scores(s)
			}
		case given:
			reason = event.Reason(why)
		case ctx.Err() != nil:
			reason = event.ReasonShutdown
		case live:
			reason = event.ReasonCameraLost
		default:
			reason = event.ReasonSourceEnded
		}
		for _, change := range r.Changes {
			p.watcher.emit(p.event(r, change, reason))
		}
		if !r.Final {
			p.sight.judge(r, p.open)
			if report := p.watcher.OnReport; report != nil {
				report(p.Name, r)
			}
		}
	}
	return p.stages.wait()
}
