package setup

import (
	"context"
	"fmt"
	"slices"

	"tubelet/infer/action"
	"tubelet/infer/models"
	"tubelet/internal/config"
	"tubelet/internal/notify"
	"tubelet/score"
	"tubelet/watch"
)

// Plan is a configuration whose actions are bound to a model. It does not change.
type Plan struct {
	Config config.Config
	Engine *watch.Engine
	// All has each action that is defined, or that any camera is watched for.
	All *score.Watchlist

	defined []action.Action // for each of the configuration's
	labels  []action.Action // the model's, less those that are defined or turned off
	noFall  error           // why the fall cannot be watched for by default
	files   taughtFiles
}

// Open starts an engine, which must be closed.
func Open(ctx context.Context, o models.Options) (*watch.Engine, error) {
	model, err := models.Open(ctx, o)
	if err != nil {
		return nil, err
	}
	return watch.NewEngine(model, o.Threads), nil
}

// NewPlan refuses a configuration with an action or an alarm that could never go off with this model. Taught
// files that have not changed are taken from an earlier plan, which may be nil.
func NewPlan(cfg config.Config, engine *watch.Engine, earlier *Plan) (*Plan, error) {
	p := &Plan{Config: cfg, Engine: engine, files: taughtFiles{}}
	var known taughtFiles
	if earlier != nil {
		known = earlier.files
	}
	if err := p.define(known); err != nil {
		return nil, err
	}
	_, p.noFall = score.NewWatchlist(engine.Model, cfg.Clip.Length, []action.Action{{Name: action.Fall}})

	everything := Camera(cfg, config.Camera{})
	everything.Actions = p.allActions()
	pipeline, err := engine.NewPipeline(everything)
	if err != nil {
		return nil, err
	}
	p.All = pipeline.Watchlist
	return p, p.checkAlarms()
}

// Camera is one of the configuration's, or any other, with its actions.
func (p *Plan) Camera(c config.Camera) watch.Camera {
	camera := Camera(p.Config, c)
	camera.Actions = p.actions(c)
	return camera
}

// Pipeline sets the stages up for a camera.
func (p *Plan) Pipeline(c config.Camera) (*watch.Pipeline, error) {
	return p.Engine.NewPipeline(p.Camera(c))
}

// Watched names a camera's actions, and says whether it is watched for the model's labels too.
func (p *Plan) Watched(c config.Camera) (names []string, labels bool) {
	names, labels = p.Config.Watched(c)
	byDefault := len(c.Actions) == 0 && p.Config.Defined(action.Fall) < 0
	if byDefault && p.noFall != nil {
		names = slices.DeleteFunc(names, func(name string) bool { return name == action.Fall })
	}
	return names, labels
}

// Coverage is what the live cameras are watched for.
func (p *Plan) Coverage() notify.Coverage {
	coverage := notify.Coverage{}
	for _, c := range p.Config.Cameras {
		if !Source(c).Live() {
			continue
		}
		names, labels := p.Watched(c)
		if labels {
			names = append(names, notify.Labels)
		}
		coverage[c.Name] = names
	}
	return coverage
}

// Caveats says where falls are not watched for as someone might take for granted.
func (p *Plan) Caveats() (sentences []string) {
	if p.Config.IsOff(action.Fall) {
		return nil
	}
	place := action.Find(p.All.Names(), action.Fall)
	if place < 0 {
		return []string{fmt.Sprintf("Falls are not watched for (%v).", p.noFall)}
	}
	if fall := p.All.Entries[place]; fall.Kind == score.Words || fall.Kind == score.Change {
		sentences = append(sentences, fmt.Sprintf("%q is your own words, and not the built-in fall.", fall.Name))
	}
	var without []string
	for _, c := range p.Config.Cameras {
		if names, _ := p.Watched(c); action.Find(names, action.Fall) < 0 {
			without = append(without, c.Name)
		}
	}
	if len(without) > 0 {
		sentences = append(sentences, fmt.Sprintf("Falls are not watched for on %s, as a camera's own list of actions is all that it watches for.", notify.Abridge(without, ", ")))
	}
	return sentences
}

func (p *Plan) checkAlarms() error {
	named := slices.Clone(p.Config.HomeAssistant.Actions)
	for _, n := range p.Config.Notify {
		named = append(named, n.Actions...)
	}
	watched := p.All.Names()
	for _, name := range named {
		if action.Find(watched, name) >= 0 {
			continue
		}
		if action.Same(name, action.Fall) {
			return fmt.Errorf("notify or home_assistant names the fall, which is not watched for: %w", p.noFall)
		}
		return fmt.Errorf("notify or home_assistant names %q, which is not watched for with this model; add it to actions, or remove it", name)
	}
	return nil
}
