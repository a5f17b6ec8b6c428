package setup

import (
	"cmp"
	"fmt"
	"slices"

	"tubelet/event"
	"tubelet/infer/action"
	"tubelet/infer/taught"
	"tubelet/internal/config"
	"tubelet/internal/wholefile"
	"tubelet/watch"
)

// taughtFiles holds models by their files' stamps.
type taughtFiles map[string]*taught.Model

// define reads the configuration's actions, and finds the labels that they leave.
func (p *Plan) define(known taughtFiles) error {
	taken := map[string]bool{} // by slug
	for _, name := range p.Config.Off {
		taken[event.Slug(name)] = true
	}
	for _, settings := range p.Config.Actions {
		a, err := p.resolve(settings, known)
		if err != nil {
			return fmt.Errorf("action %q: %w", settings.Name, err)
		}
		p.defined = append(p.defined, a)
		taken[event.Slug(a.Name)] = true
	}
	p.labels = slices.DeleteFunc(watch.LabelActions(p.Engine.Model), func(a action.Action) bool { return taken[event.Slug(a.Name)] })
	return nil
}

func (p *Plan) resolve(settings config.Action, known taughtFiles) (action.Action, error) {
	a := action.Action{
		Name: settings.Name, From: settings.From, To: settings.To, Unless: settings.Unless,
		MinDuration: settings.MinDuration, Cooldown: settings.Cooldown,
	}
	if settings.Threshold != nil {
		a.Threshold = float32(*settings.Threshold)
	}
	if settings.InWords() && len(settings.To) == 0 {
		a.Words = cmp.Or(settings.Describe, settings.Name)
	}
	if settings.Taught == "" {
		return a, nil
	}
	var err error
	a.Taught, err = p.load(settings.Taught, known)
	if err != nil || len(a.Taught.Actions) == 1 {
		return a, err
	}
	var names []string
	for _, inFile := range a.Taught.Actions {
		names = append(names, inFile.Name)
	}
	a.Class = slices.IndexFunc(names, func(name string) bool { return action.Same(name, a.Name) })
	if a.Class < 0 {
		return a, fmt.Errorf("%s holds %q; give the action one of those names", settings.Taught, names)
	}
	return a, nil
}

// load takes the model that was loaded before, unless its file has changed.
func (p *Plan) load(path string, known taughtFiles) (m *taught.Model, err error) {
	stamp := wholefile.Stamp(path)
	m = cmp.Or(p.files[stamp], known[stamp])
	if m == nil {
		m, err = taught.Load(path)
	}
	p.files[stamp] = m
	return m, err
}

// actions lists a camera's with its thresholds: those that are defined, then the model's labels, then others.
func (p *Plan) actions(c config.Camera) []action.Action {
	names, labels := p.Watched(c)
	var defined, others []action.Action
	for _, name := range names {
		if i := p.Config.Defined(name); i >= 0 {
			defined = append(defined, p.defined[i])
		} else {
			others = append(others, action.Action{Name: name})
		}
	}
	if labels {
		others = union(p.labels, others)
	}
	all := append(defined, others...)
	for i := range all {
		applyThresholds(&all[i], c)
	}
	return all
}

func (p *Plan) allActions() []action.Action {
	lists := [][]action.Action{p.actions(config.Camera{})}
	for _, c := range p.Config.Cameras {
		if len(c.Actions) > 0 {
			lists = append(lists, p.actions(config.Camera{Actions: c.Actions}))
		}
	}
	return union(lists...)
}

// union keeps the first action of each name.
func union(lists ...[]action.Action) (all []action.Action) {
	seen := map[string]bool{}
	for _, a := range slices.Concat(lists...) {
		if slug := event.Slug(a.Name); !seen[slug] {
			seen[slug] = true
			all = append(all, a)
		}
	}
	return all
}

func applyThresholds(a *action.Action, c config.Camera) {
	a.Threshold = cmp.Or(thresholdOf(a.Name, c.Thresholds), a.Threshold)
	for _, z := range c.Zones {
		threshold := thresholdOf(a.Name, z.Thresholds)
		if threshold == 0 {
			continue
		}
		if a.ZoneThresholds == nil {
			a.ZoneThresholds = map[string]float32{}
		}
		a.ZoneThresholds[z.Name] = threshold
	}
}

// thresholdOf is 0 if there is none.
func thresholdOf(name string, thresholds map[string]float64) float32 {
	for given, threshold := range thresholds {
		if config.SameAction(given, name) {
			return float32(threshold)
		}
	}
	return 0
}
