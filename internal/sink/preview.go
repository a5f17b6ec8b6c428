package sink

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"tubelet/clipper"
	"tubelet/event"
	"tubelet/infer"
	"tubelet/infer/temporal"
	"tubelet/smooth"
	"tubelet/video"
	"tubelet/watch"
)

const (
	// timelineClips is how many clips a timeline looks back.
	timelineClips = 60
	// stillClips is how many clips of a still picture count as one picture.
	stillClips = 10
	// fewActions is how many actions are all shown, whatever their scores.
	fewActions = 12
)

// ErrNoPicture is returned for a camera that is offline, unknown, or another worker's.
var ErrNoPicture = errors.New("that camera has no picture here; check its name and its state")

// Preview is what a camera last saw. Its queue is one clip long, and the newest takes the place. It holds only
// what the stages made anyway, so it costs nothing until someone looks.
type Preview struct {
	mu       sync.Mutex
	result   infer.Result
	scores   smooth.Clip
	shape    float64
	version  int
	still    int
	raw      []byte // the camera's own newest JPEG, if it may be shown
	open     []event.Event
	timeline []Point

	encodeMu sync.Mutex
	encoded  *video.Frame
	jpeg     []byte
}

// Point is a clip's highest score, and whether an event was open.
type Point struct {
	Score float64 `json:"score"`
	Event bool    `json:"event,omitempty"`
}

// Sight is what a camera shows now.
type Sight struct {
	// Picture changes when the picture does, and is 0 without one. Fluent says that it is newer at each request.
	Picture int  `json:"picture"`
	Fluent  bool `json:"fluent"`
	// Shape is its true width over its height, or 0 if that is not known.
	Shape float64 `json:"shape"`
	// Scores has every action if there are few, and otherwise the best.
	Scores   []event.Score `json:"scores"`
	Open     []event.Event `json:"open"`
	Timeline []Point       `json:"timeline"`
	Grids    []Grid        `json:"grids"`
}

// Grid has a letter for each patch of a view, in reading order: f for fine, c for coarse and h for held.
type Grid struct {
	Box     video.Box `json:"box"`
	Columns int       `json:"columns"`
	Patches string    `json:"patches"`
}

func (p *Preview) setClip(j watch.Judgement) {
	moved := slices.ContainsFunc(j.Result.Clip.Views, func(v clipper.View) bool { return !temporal.Observation{Motion: v.Motion}.Still() })
	highest := slices.Max(append(j.Report.Highest(), 0))

	p.mu.Lock()
	defer p.mu.Unlock()
	p.still++
	if moved || p.still >= stillClips || p.result.Clip.Frames == nil {
		p.version++
		p.still = 0
	}
	p.result = j.Result
	p.scores = j.Report.Clip
	if len(p.timeline) == timelineClips {
		p.timeline = slices.Delete(p.timeline, 0, 1)
	}
	p.timeline = append(p.timeline, Point{watch.Round(highest), len(p.open) > 0})
}

func (p *Preview) setJPEG(jpeg []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.raw = jpeg
}

func (p *Preview) setEvent(e event.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.open, func(open event.Event) bool { return open.ID == e.ID })
	switch {
	case e.Type == event.Start:
		p.open = append(p.open, e)
	case i >= 0 && e.Type == event.Update:
		p.open[i] = e
	case i >= 0:
		p.open = slices.Delete(p.open, i, i+1)
	}
}

// reset forgets a connection, so that an old picture is not taken for the present.
func (p *Preview) reset(shape float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.result = infer.Result{}
	p.scores = smooth.Clip{}
	p.raw = nil
	p.shape = shape
}

// Sight describes the newest clip.
func (p *Preview) Sight() Sight {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := Sight{Shape: p.shape, Fluent: p.raw != nil, Open: slices.Clone(p.open), Timeline: slices.Clone(p.timeline)}
	if p.result.Clip.Frames == nil {
		return s
	}
	s.Picture = p.version
	s.Scores = shownScores(p.scores)
	for i, r := range p.result.Readings {
		last := r.Frames[len(r.Frames)-1]
		grain := last.Grain
		if r.MultiplyAdds == 0 && last == r.Frames[len(r.Frames)-2] { // the frame was not encoded at all
			grain = slices.Repeat([]infer.Grain{infer.Held}, len(grain))
		}
		s.Grids = append(s.Grids, Grid{p.result.Clip.Views[i].Box, last.Columns, string(grain)})
	}
	return s
}

func shownScores(c smooth.Clip) (scores []event.Score) {
	if len(c.Rules) > fewActions {
		return watch.Top(c)
	}
	for i, score := range c.Highest() {
		scores = append(scores, event.Score{Action: c.Rules[i].Name, Score: watch.Round(score)})
	}
	return scores
}

func (p *Preview) newest() (clipper.Clip, []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.result.Clip, p.raw
}

// Picture returns a JPEG of what the model last saw or, if fluent, the camera's own where that is one. Viewers
// share the work of encoding it.
func (p *Preview) Picture(fluent bool) ([]byte, error) {
	clip, raw := p.newest()
	if raw != nil && (fluent || clip.Frames == nil) {
		return raw, nil
	}
	if clip.Frames == nil {
		return nil, ErrNoPicture
	}
	p.encodeMu.Lock()
	defer p.encodeMu.Unlock()
	if clip.Last() != p.encoded {
		p.encoded = clip.Last()
		p.jpeg = p.encoded.JPEG(80)
	}
	return p.jpeg, nil
}

// Record returns the frames that arrive in some time from now, as the model sees them.
func (p *Preview) Record(ctx context.Context, length time.Duration) (frames []*video.Frame, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, length+10*time.Second, ErrNoPicture)
	defer cancel()
	began := time.Now()
	for last := began; last.Sub(began) < length; {
		clip, _ := p.newest()
		if clip.Frames == nil {
			return nil, ErrNoPicture
		}
		for _, f := range clip.Frames {
			if f.Arrived.After(last) {
				frames = append(frames, f)
				last = f.Arrived
			}
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return frames, nil
}
