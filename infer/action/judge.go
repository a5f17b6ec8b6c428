package action

import (
	"slices"
	"sync"
	"time"

	"tubelet/clipper"
	"tubelet/infer"
	"tubelet/infer/kernel"
	"tubelet/infer/taught"
	"tubelet/infer/temporal"
)

// Judge scores one view's clips, in order, for some of a set's actions.
type Judge struct {
	set      *Set
	actions  []int
	observer temporal.Observer
	models   []*Follower
	modelOf  []int // for each action, its place in models, or -1
}

// NewJudge takes the actions by their places in the set.
func (s *Set) NewJudge(actions []int) *Judge {
	j, known := &Judge{set: s, actions: actions}, map[*taught.Model]int{}
	for _, i := range actions {
		a, model := s.Actions[i], len(j.models)
		switch place, ok := known[a.Taught]; {
		case ok:
			model = place
		case a.Taught != nil:
			known[a.Taught], j.models = model, append(j.models, Follow(a.Taught))
			j.observer.Needs = j.observer.With(a.Taught.Needs)
		case len(a.To) > 0:
			j.models = append(j.models, &Follower{score: s.changeScore(a), lasting: true})
		default:
			model = -1
		}
		j.modelOf = append(j.modelOf, model)
	}
	return j
}

// Inherit carries over what another judge of the same view remembers of the actions that both have.
func (j *Judge) Inherit(old *Judge) {
	for i, model := range j.modelOf {
		for o := 0; model >= 0 && o < len(old.actions); o++ {
			if a, b := j.set.Actions[j.actions[i]], old.set.Actions[old.actions[o]]; a.Name == b.Name && a.Taught == b.Taught && old.modelOf[o] >= 0 &&
				slices.Equal(a.From, b.From) && slices.Equal(a.To, b.To) {
				j.models[model].earlier = old.models[old.modelOf[o]].earlier
			}
		}
	}
}

// Score returns a score from 0 to 1 for each action, in a clip that ends at some time.
func (j *Judge) Score(at time.Duration, v clipper.View, r infer.Reading) []float32 {
	byModel := make([][]float32, len(j.models))
	if len(j.models) > 0 && !v.Covered {
		clip := j.observer.Observe(v, r)
		for i, m := range j.models {
			byModel[i] = m.Score(at, clip)
		}
	}
	r.Logits = j.set.logits(r)
	scores, bar := make([]float32, len(j.actions)), sync.OnceValue(func() float32 { return wordsBar(r.Logits) })
	shares := sync.OnceValue(func() []float32 { return kernel.Softmax(r.Logits) })
	for i, action := range j.actions {
		switch a := &j.set.Actions[action]; {
		case j.modelOf[i] >= 0:
			if !v.Covered { // what was learned close up is only guessed from afar
				scores[i] = byModel[j.modelOf[i]][a.Class]
			}
		case a.Own:
			if !v.Covered && (!a.Moves || !(temporal.Observation{Motion: v.Motion}).Still()) {
				scores[i] = shares()[a.Class]
			}
		case a.Words != "":
			scores[i] = j.set.wordsScore(action, r.Logits, bar())
		case len(r.Shortlist) > 0:
			scores[i] = kineticsScore(r, j.set.Label(action))
		}
	}
	return scores
}
