package pipeline

import (
	"maps"
	"slices"
	"sync"

	"tubelet/clipper"
	"tubelet/event"
	"tubelet/infer"
	"tubelet/infer/temporal"
	"tubelet/smooth"
	"tubelet/video"
)

const (
	// timelineClips is how many clips a timeline looks back.
	timelineClips = 60
	// stillClips is how many clips of a still picture count as one picture.
	stillClips = 10
	// fewActions is how many actions are all shown, whatever their scores.
	fewActions = 12
)

// sight is what a camera last saw. It holds only what the stages made anyway, so it costs nothing
// until someone looks.
type sight struct {
	mu       sync.Mutex
	result   infer.Result
	shape    float64
	version  int
	still    int
	raw      []byte // the camera's own newest JPEG, if it may be shown
	scores   smooth.Clip
	open     []event.Event
	timeline []Moment

	encodeMu sync.Mutex
	encoded  *video.Frame
	jpeg     []byte
}

// Moment is a clip's highest score, and whether an event was open.
type Moment struct {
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
	Timeline []Moment      `json:"timeline"`
	Grids    []Grid        `json:"grids"`
}

// Grid has a letter for each patch of a view, in reading order: f for fine, c for coarse and h for held.
type Grid struct {
	Box     video.Box `json:"box"`
	Columns int       `json:"columns"`
	Patches string    `json:"patches"`
}

func (s *sight) see(r infer.Result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	moved := slices.ContainsFunc(r.Clip.Views, func(v clipper.View) bool { return !temporal.Observation{Motion: v.Motion}.Still() })
	if s.still++; moved || s.still >= stillClips || s.result.Clip.Frames == nil {
		s.version, s.still = s.version+1, 0
	}
	s.result = r
}

func (s *sight) take(jpeg []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.raw = jpeg
}

func (s *sight) judge(r smooth.Report, open map[int]event.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scores, s.open = r.Clip, s.open[:0]
	for _, track := range slices.Sorted(maps.Keys(open)) {
		s.open = append(s.open, open[track])
	}
	now := Moment{rounded(float64(slices.Max(append(r.Highest(), 0)))), len(open) > 0}
	s.timeline = append(slices.Delete(s.timeline, 0, len(s.timeline)/timelineClips), now)
}

// reset forgets a connection, so that an old picture is not taken for the present.
func (s *sight) reset(shape float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.result, s.raw, s.scores, s.open, s.shape = infer.Result{}, nil, smooth.Clip{}, nil, shape
}

func (s *sight) frames() []*video.Frame {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.result.Clip.Frames
}

func (s *sight) newest() *video.Frame { return clipper.Clip{Frames: s.frames()}.Last() }

func (s *sight) describe() Sight {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := Sight{Shape: s.shape, Fluent: s.raw != nil, Open: slices.Clone(s.open), Timeline: slices.Clone(s.timeline)}
	if s.scores.Views == nil {
		return d
	}
	if d.Picture, d.Scores = s.version, top(s.scores); len(s.scores.Rules) <= fewActions {
		d.Scores = nil
		for i, score := range s.scores.Highest() {
			d.Scores = append(d.Scores, event.Score{Action: s.scores.Rules[i].Name, Score: rounded(float64(score))})
		}
	}
	for i, r := range s.result.Readings {
		last := r.Frames[len(r.Frames)-1]
		grain := last.Grain
		if r.MultiplyAdds == 0 && last == r.Frames[len(r.Frames)-2] { // the frame was not encoded at all
			grain = slices.Repeat([]infer.Grain{infer.Held}, len(grain))
		}
		d.Grids = append(d.Grids, Grid{s.result.Clip.Views[i].Box, last.Columns, string(grain)})
	}
	return d
}

// picture returns a JPEG, or nil. Viewers share the work of encoding it.
func (s *sight) picture(fluent bool) []byte {
	s.mu.Lock()
	clip, raw := s.result.Clip, s.raw
	s.mu.Unlock()
	if clip.Frames == nil || fluent && raw != nil {
		return raw
	}
	s.encodeMu.Lock()
	defer s.encodeMu.Unlock()
	if f := clip.Last(); f != s.encoded {
		s.encoded, s.jpeg = f, f.JPEG(80)
	}
	return s.jpeg
}
