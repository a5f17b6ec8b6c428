package pipeline

import (
	"slices"

	"tubelet/infer"
	"tubelet/infer/action"
	"tubelet/internal/config"
	"tubelet/smooth"
	"tubelet/video"
)

// Watchlist is the actions that one camera is watched for, each with its rule.
type Watchlist struct {
	Names []string
	Rules []smooth.Rule

	set    *action.Set
	places []int // in the set
}

// Watchlist applies a camera's settings to the recogniser's actions.
func (r *Recogniser) Watchlist(cfg config.Config, c config.Camera) *Watchlist {
	w := &Watchlist{set: r.Actions}
	for i, a := range r.Actions.Actions {
		if !r.watches(c, i) {
			continue
		}
		rule := DefaultRule(a)
		if i < len(cfg.Actions) {
			adjust(&rule, cfg.Actions[i])
		}
		if threshold, ok := c.Thresholds[a.Name]; ok {
			rule.Threshold = float32(threshold)
		}
		for _, z := range c.Zones {
			if threshold, ok := z.Thresholds[a.Name]; ok {
				if rule.Zones == nil {
					rule.Zones = map[string]float32{}
				}
				rule.Zones[z.Name] = float32(threshold)
			}
		}
		w.Names, w.Rules, w.places = append(w.Names, a.Name), append(w.Rules, rule), append(w.places, i)
	}
	return w
}

func (r *Recogniser) watches(c config.Camera, action int) bool {
	return len(c.Actions) == 0 && action < r.byDefault || slices.Contains(c.Actions, r.Actions.Actions[action].Name)
}

// Watched lists a camera's actions.
func (r *Recogniser) Watched(c config.Camera) (actions []action.Action) {
	for i, a := range r.Actions.Actions {
		if r.watches(c, i) {
			actions = append(actions, a)
		}
	}
	return actions
}

// DefaultRule is an action's rule unless the user says otherwise.
func DefaultRule(a action.Action) smooth.Rule {
	rule := smooth.DefaultRule()
	rule.Name = a.Name
	if a.Taught != nil {
		rule.Threshold = a.Taught.Actions[a.Class].Threshold
	}
	if stays := a.Stays(); stays > 0 {
		rule.MinDuration, rule.Lasting = stays, true
	}
	return rule
}

func adjust(rule *smooth.Rule, a config.Action) {
	if a.Threshold != nil {
		rule.Threshold = float32(*a.Threshold)
	}
	if a.MinDuration != nil {
		rule.MinDuration = *a.MinDuration
	}
	if a.Cooldown != nil {
		rule.Cooldown = *a.Cooldown
	}
}

func (w *Watchlist) needsFlow() bool {
	return slices.ContainsFunc(w.places, func(i int) bool {
		t := w.set.Actions[i].Taught
		return t != nil && t.Flow
	})
}

// Scorer scores the clips of one file or connection, in order.
type Scorer struct {
	*Watchlist
	judges map[*video.Crop]*action.Judge
}

// NewScorer returns one that has seen nothing.
func (w *Watchlist) NewScorer() *Scorer { return &Scorer{Watchlist: w} }

// Switch takes another watchlist for the clips to come.
func (s *Scorer) Switch(w *Watchlist) {
	s.Watchlist = w
	for crop, old := range s.judges {
		s.judges[crop] = w.set.NewJudge(w.places)
		s.judges[crop].Inherit(old)
	}
}

// Score takes the next result.
func (s *Scorer) Score(r infer.Result) smooth.Clip {
	last, judges := r.Clip.Last(), map[*video.Crop]*action.Judge{}
	clip := smooth.Clip{Start: r.Clip.Frames[0].Time, End: last.Time, Arrived: last.Arrived, Cut: r.Clip.Cut}
	for i, v := range r.Clip.Views {
		if judges[v.Crop] = s.judges[v.Crop]; judges[v.Crop] == nil {
			judges[v.Crop] = s.set.NewJudge(s.places)
		}
		clip.Views = append(clip.Views, smooth.View{Crop: *v.Crop, Scores: judges[v.Crop].Score(last.Time, v, r.Readings[i])})
	}
	s.judges = judges
	return clip
}
