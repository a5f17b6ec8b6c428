// Package infer turns clips into logits. It defines what a model is, and schedules the clips of
// many views on one.
package infer

import (
	"slices"
	"time"

	"tubelet/clipper"
	"tubelet/video"
)

// Input is what a model wants its clips to be.
type Input struct {
	// Frames are spread evenly over a clip, which is Length long unless the user says otherwise.
	Frames int
	Length time.Duration
	clipper.Size
	// Stateless says that a clip costs the same however many of its frames were in the one before.
	Stateless bool
}

// Model recognises actions in clips.
type Model interface {
	Input() Input
	// Identity tells its weights from others. It does not depend on the precision or the processor.
	Identity() string
	// NewView starts the state that a model keeps for one series of clips.
	NewView() View
	// Run returns a reading for each job. The jobs of one view are neighbours, and in order. Calls
	// may overlap if they share no view, and a reading does not depend on the rest of its batch.
	Run(jobs []Job) []Reading
}

// View is a model's private state for one series of clips. It knows a frame that it has seen by
// its address.
type View interface {
	// Work is what the view has cost so far. It may not be called during Run.
	Work() Work
}

// Work counts frames that a model was given, their patches, and the patches that it computed.
type Work struct {
	Frames   int `json:"frames"`
	Patches  int `json:"patches"`
	Computed int `json:"computed"`
}

// Plus returns the sum of two counts.
func (w Work) Plus(o Work) Work {
	return Work{w.Frames + o.Frames, w.Patches + o.Patches, w.Computed + o.Computed}
}

// Minus returns what was counted since an earlier count.
func (w Work) Minus(earlier Work) Work {
	return Work{w.Frames - earlier.Frames, w.Patches - earlier.Patches, w.Computed - earlier.Computed}
}

// Job is one clip of a view.
type Job struct {
	View   View
	Frames []*video.Frame
}

// Reading is what a model saw in a clip. It may be shared, so it is not to be changed.
type Reading struct {
	// Logits has an entry for each of the model's labels.
	Logits []float32
	// Shortlist has a better logit for the likeliest labels. It is empty if none is likely.
	Shortlist []Candidate
	// Vector describes the clip, at length one.
	Vector []float32
	// Frames has what the model made of each frame, before it looked across time.
	Frames []*Encoding
	// MultiplyAdds is what the clip cost, if it shared no work with others.
	MultiplyAdds int
}

// Encoding is what a model makes of one frame. Frames that it cannot tell apart may share one.
type Encoding struct {
	Vector []float32
	// Patches is the token grid in reading order, Columns wide. Patches may share their rows.
	Patches [][]float32
	Columns int
	// Grain says how each patch was computed. It is nil if the model makes no difference between them.
	Grain []Grain
}

// Grain is how much work a patch got.
type Grain byte

// A patch has a token of its own, shares a coarse unit, or keeps the token that it had.
const (
	Fine   Grain = 'f'
	Coarse Grain = 'c'
	Held   Grain = 'h'
)

// Refined returns the best logit known for each label.
func (r Reading) Refined() []float32 {
	logits := slices.Clone(r.Logits)
	for _, c := range r.Shortlist {
		logits[c.Label] = c.Logit
	}
	return logits
}

// Candidate is a label, by its place among the model's, and its logit.
type Candidate struct {
	Label int
	Logit float32
}
