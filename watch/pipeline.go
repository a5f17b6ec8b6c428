package watch

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"time"

	"tubelet/clipper"
	"tubelet/decode"
	"tubelet/infer"
	"tubelet/infer/action"
	"tubelet/ingest"
	"tubelet/score"
	"tubelet/smooth"
	"tubelet/tamper"
	"tubelet/video"
)

// DefaultHop is the time from one clip to the next.
const DefaultHop = 500 * time.Millisecond

// Camera is a source, and what to watch it for. Other fields left zero take their defaults.
type Camera struct {
	Source  ingest.Source
	Actions []action.Action

	// Length is that of a clip, and Hop the time from one to the next. Defaults: the model's, and DefaultHop.
	Length, Hop time.Duration
	// Ignore, Zones, ZonesOnly and Zoom choose the views, as in clipper.Options.
	Ignore    []video.Box
	Zones     []clipper.Zone
	ZonesOnly bool
	Zoom      bool
	// Rotate, Aspect and HWAccel are as in decode.Options.
	Rotate  int
	Aspect  float64
	HWAccel string
	// IgnoreTamper lists what is usual for this camera, such as tamper.Moved for one that pans.
	IgnoreTamper []tamper.Kind
}

// Decoding adds the camera's settings to a rate and a size.
func (c Camera) Decoding(o decode.Options) decode.Options {
	o.Rotate = c.Rotate
	o.Aspect = c.Aspect
	o.HWAccel = c.HWAccel
	return o
}

// Pipeline is the stages, set up for one camera. It holds no state, so it can play any number of recordings at once.
type Pipeline struct {
	Engine    *Engine
	Camera    Camera
	Watchlist *score.Watchlist
	Clipping  clipper.Options
}

// NewPipeline refuses a camera with an action that the model could never see.
func (e *Engine) NewPipeline(c Camera) (*Pipeline, error) {
	in := e.Model.Input()
	c.Length = cmp.Or(c.Length, in.Length)
	c.Hop = cmp.Or(c.Hop, DefaultHop)
	if c.Hop > c.Length {
		return nil, fmt.Errorf("clip.hop must be at most the length of this model's clips, %v", c.Length.Round(time.Millisecond))
	}
	watchlist, err := score.NewWatchlist(e.Model, c.Length, c.Actions)
	if err != nil {
		return nil, err
	}
	clipping := clipper.Options{
		Frames: in.Frames, Size: in.Size, Length: c.Length, Hop: c.Hop,
		Ignore: c.Ignore, Zones: c.Zones, ZonesOnly: c.ZonesOnly, Zoom: c.Zoom, Flow: watchlist.NeedsFlow(),
	}
	return &Pipeline{Engine: e, Camera: c, Watchlist: watchlist, Clipping: clipping}, nil
}

// Decoding says which frames the clips need.
func (p *Pipeline) Decoding() decode.Options { return p.Camera.Decoding(p.Clipping.Decoding()) }

// sameClips reports whether another pipeline would give the same model the same clips.
func (p *Pipeline) sameClips(other *Pipeline) bool {
	return p.Engine == other.Engine && p.Camera.Source == other.Camera.Source &&
		p.Decoding() == other.Decoding() && reflect.DeepEqual(p.Clipping, other.Clipping)
}

// Lag is how long after its beginning an event can start. It allows for a clip, the least duration or the
// end of a cooldown, and the wait for the model.
func (p *Pipeline) Lag() time.Duration {
	const modelWait, longestCooldown = 2 * time.Second, 30 * time.Second
	var wait time.Duration
	for _, r := range p.Watchlist.Rules {
		wait = max(wait, r.MinDuration, min(r.Cooldown, longestCooldown))
	}
	return p.Camera.Length + wait + modelWait
}

// Play runs a recording through the stages up to the model, as if this camera had made it. Live cameras go first.
func (p *Pipeline) Play(ctx context.Context, recording Decoder, use func(infer.Result)) error {
	s := new(stages)
	for r := range s.results(ctx, p, recording, false) {
		use(r)
	}
	return cmp.Or(s.wait(), ctx.Err())
}

// Scores returns those of a file's clips, as a Watcher would smooth them.
func (p *Pipeline) Scores(ctx context.Context, file string) (clips []smooth.Clip, err error) {
	scorer := p.Watchlist.NewScorer()
	err = p.Play(ctx, FileDecoder(file), func(r infer.Result) { clips = append(clips, scorer.Score(r)) })
	return clips, err
}
