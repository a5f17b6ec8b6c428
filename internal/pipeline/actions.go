package pipeline

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"

	"tubelet/infer/action"
	"tubelet/infer/taught"
	"tubelet/internal/config"
	"tubelet/publish"
)

// wanted lists the actions of a camera that names none, and how many those are; then the others that
// cameras name.
func wanted(cfg config.Config, purpose Purpose) (actions []action.Action, byDefault int, err error) {
	files := map[string]*taught.Model{}
	for _, a := range cfg.Actions {
		resolved, err := resolve(a, files)
		if err != nil {
			return nil, 0, fmt.Errorf("action %q: %w", a.Name, err)
		}
		actions = append(actions, resolved)
	}
	add := func(name string) {
		if a := (action.Action{Name: name}); !slices.ContainsFunc(actions, func(a action.Action) bool { return a.Name == name }) {
			if name == action.Fall {
				a.Taught, err = action.FallModel()
			}
			actions = append(actions, a)
		}
	}
	if len(cfg.Actions) == 0 && purpose != Teaching {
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

func resolve(a config.Action, files map[string]*taught.Model) (r action.Action, err error) {
	r = action.Action{Name: a.Name, From: a.From, To: a.To, Unless: a.Unless}
	switch {
	case len(a.To) > 0:
	case a.InWords():
		r.Words = cmp.Or(a.Describe, a.Name)
	case a.Taught == "":
		r.Taught, err = action.FallModel()
	default:
		if files[a.Taught] == nil {
			if files[a.Taught], err = taught.Load(a.Taught); err != nil {
				return r, err
			}
		}
		var names []string
		for i, known := range files[a.Taught].Actions {
			if names = append(names, known.Name); publish.Slug(known.Name) == publish.Slug(a.Name) || len(files[a.Taught].Actions) == 1 {
				r.Taught, r.Class = files[a.Taught], i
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
		if len(cfg.Actions) > 0 || slices.ContainsFunc(cfg.Cameras, func(c config.Camera) bool { return slices.Contains(c.Actions, a.Name) }) ||
			slices.ContainsFunc(cfg.Notify, func(n config.Notify) bool { return slices.Contains(n.Actions, a.Name) }) {
			return fmt.Errorf("action %q: %w", a.Name, err)
		}
		slog.Warn("falls are not watched for", "reason", err)
		r.Actions.Actions, r.byDefault = r.Actions.Actions[:i], i // it is the last
	}
	return nil
}
