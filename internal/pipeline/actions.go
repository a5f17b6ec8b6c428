package pipeline

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"tubelet/event"
	"tubelet/infer/action"
	"tubelet/infer/taught"
	"tubelet/internal/config"
	"tubelet/internal/dataset"
	"tubelet/internal/wholefile"
)

// wanted lists the actions of a camera that names none, and how many those are; then the others that
// cameras name. Classes are those of a model that takes no words.
func wanted(cfg config.Config, purpose Purpose, classes []string, load func(string) (*taught.Model, error)) (actions []action.Action, byDefault int, err error) {
	for _, a := range cfg.Actions {
		resolved, err := resolve(a, load, classes)
		if err != nil {
			return nil, 0, fmt.Errorf("action %q: %w", a.Name, err)
		}
		actions = append(actions, resolved)
	}
	slugs := map[string]bool{}
	for _, a := range actions {
		slugs[event.Slug(a.Name)] = true
	}
	add := func(name string) {
		if a, slug := (action.Action{Name: name}), event.Slug(name); !slugs[slug] {
			slugs[slug] = true
			if err == nil && (classes != nil || name == action.Fall) {
				a, err = resolve(config.Action{Name: name}, nil, classes)
			}
			actions = append(actions, a)
		}
	}
	switch {
	case len(cfg.Actions) > 0 && !cfg.AlsoDefaults || purpose == Teaching:
	case classes != nil:
		for _, class := range classes {
			if class != dataset.None {
				add(class)
			}
		}
	default:
		for _, label := range action.Kinetics() {
			add(label)
		}
		if purpose != Exact {
			add(action.Fall)
		}
	}
	byDefault = len(actions)
	for _, camera := range cfg.Cameras {
		for _, name := range camera.Actions {
			add(name)
		}
	}
	return actions, byDefault, err
}

// taughtFiles holds models by their files' stamps.
type taughtFiles map[string]*taught.Model

// load takes the model that was loaded before, unless its file has changed.
func (t taughtFiles) load(path string, before taughtFiles) (m *taught.Model, err error) {
	stamp := wholefile.Stamp(path)
	if m = cmp.Or(t[stamp], before[stamp]); m == nil {
		m, err = taught.Load(path)
	}
	t[stamp] = m
	return m, err
}

// Find returns the place of a name among others, however it is spelled in a subject or a folder, or -1.
func Find(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	plain := func(name string) string { return event.Slug(strings.ReplaceAll(name, "_", " ")) }
	return slices.IndexFunc(names, func(other string) bool { return plain(other) == plain(name) })
}

func resolve(a config.Action, load func(string) (*taught.Model, error), classes []string) (r action.Action, err error) {
	r = action.Action{Name: a.Name, From: a.From, To: a.To, Unless: a.Unless}
	switch {
	case classes != nil && a.Taught == "":
		r.Own, r.Moves, r.Class = true, !slices.Contains(classes, dataset.None), Find(classes, cmp.Or(a.Describe, a.Name))
		if r.Class < 0 || len(a.To)+len(a.Unless) > 0 {
			err = fmt.Errorf("this model takes no words, and has no class %q; name one of its %d, such as %q, or teach it", a.Name, len(classes), classes[0])
		}
	case len(a.To) > 0:
	case a.InWords():
		r.Words = cmp.Or(a.Describe, a.Name)
	case a.Taught == "":
		r.Taught, err = action.FallModel()
	default:
		var file *taught.Model
		if file, err = load(a.Taught); err != nil {
			return r, err
		}
		var names []string
		for i, known := range file.Actions {
			if names = append(names, known.Name); event.Slug(known.Name) == event.Slug(a.Name) || len(file.Actions) == 1 {
				r.Taught, r.Class = file, i
			}
		}
		if r.Taught == nil {
			err = fmt.Errorf("%s holds %q; give the action one of those names", a.Taught, names)
		}
	}
	return r, err
}

// checkTaught refuses a taught action that does not fit the model. The built-in fall is left out
// instead, unless the configuration names it.
func (r *Recogniser) checkTaught(cfg config.Config) error {
	for i, a := range r.Actions.Actions {
		if a.Taught == nil {
			continue
		}
		err := a.Taught.Fits(r.Encoder)
		if err == nil {
			continue
		}
		if i < len(cfg.Actions) || slices.ContainsFunc(cfg.Cameras, func(c config.Camera) bool { return slices.Contains(c.Actions, a.Name) }) ||
			slices.ContainsFunc(cfg.Notify, func(n config.Notify) bool { return slices.Contains(n.Actions, a.Name) }) {
			return fmt.Errorf("action %q: %w", a.Name, err)
		}
		slog.Warn("falls are not watched for", "reason", err)
		r.Actions.Actions, r.byDefault = r.Actions.Actions[:i], i // it is the last
	}
	return nil
}

// checkAlarms refuses an alarm for an action that this model does not have, as it would never go off.
func (r *Recogniser) checkAlarms(cfg config.Config) error {
	names := slices.Clone(cfg.HomeAssistant.Actions)
	for _, n := range cfg.Notify {
		names = append(names, n.Actions...)
	}
	for _, name := range names {
		if !slices.ContainsFunc(r.Actions.Actions, func(a action.Action) bool { return a.Name == name }) {
			return fmt.Errorf("notify or home_assistant names %q, which is not watched for with this model; add it to actions, or remove it", name)
		}
	}
	return nil
}
