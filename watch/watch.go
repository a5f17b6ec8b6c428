// Package watch joins the stages: a source and actions go in, and events come out. It is what tubelet run
// itself runs.
//
// [Run] does it all for one source. For several that share a model, or for other settings, open an
// [Engine], give it each [Camera], and run a [Watcher] of the [Pipeline] that it returns.
package watch

import (
	"context"
	"log/slog"

	"tubelet/event"
	"tubelet/infer/action"
	"tubelet/infer/models"
	"tubelet/ingest"
	"tubelet/video"
)

// Run watches a camera's address or a file with the default model, which it downloads on first use. With no
// actions it watches for the fall and the Kinetics labels. It returns when a file or ctx ends, and leaves no
// event open. A camera is tried for ever, and each change of its state goes to the default logger.
func Run(ctx context.Context, source string, actions []action.Action, onEvent func(event.Event)) error {
	parsed, err := ingest.Parse(source)
	if err != nil {
		return err
	}
	model, err := models.Open(ctx, models.Options{})
	if err != nil {
		return err
	}
	if len(actions) == 0 {
		actions = append(LabelActions(model), action.Action{Name: action.Fall})
	}
	engine := NewEngine(model, 0)
	defer engine.Close()
	pipeline, err := engine.NewPipeline(Camera{Source: parsed, Actions: actions})
	if err != nil {
		return err
	}
	return pipeline.NewWatcher(Hooks{
		OnEvent:  func(e event.Event, _ *video.Frame) { onEvent(e) },
		OnStatus: func(s event.Status) { LogStatus(slog.Default(), s) },
	}).Run(ctx)
}

// LabelActions has an action for each that a model knows by name.
func LabelActions(m models.Model) (actions []action.Action) {
	for _, name := range m.Labels().Names {
		if name != action.None {
			actions = append(actions, action.Action{Name: name})
		}
	}
	return actions
}

// LogStatus writes a camera's status, as a warning unless it is online.
func LogStatus(log *slog.Logger, s event.Status) {
	level := slog.LevelWarn
	if s.State == event.Online {
		level = slog.LevelInfo
	}
	log.Log(context.Background(), level, "camera "+string(s.State), "camera", s.Camera, "reason", s.Reason, "detail", s.Detail)
}
