package check

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"tubelet/infer/action"
	"tubelet/infer/kernel"
	"tubelet/internal/config"
	"tubelet/internal/notify"
	"tubelet/internal/setup"
)

// model loads it, and then says what each camera is watched for, and who is told.
func model(ctx context.Context, cfg config.Config, progress io.Writer) []Result {
	engine, err := setup.Open(ctx, setup.Model(cfg, progress))
	if err != nil {
		return []Result{result("model", "", err)}
	}
	defer engine.Close()
	plan, err := setup.NewPlan(cfg, engine, nil)
	if err != nil {
		return []Result{result("model", "", err)}
	}
	loaded := fmt.Sprintf("loaded for %d actions, on %s kernels and %d threads.", len(plan.All.Entries), kernel.Active(), engine.Lanes)
	results := []Result{result("model", strings.Join(append([]string{loaded}, plan.Caveats()...), " "), nil)}
	for _, c := range cfg.Cameras {
		results = append(results, result("watching "+c.Name, routes(plan, c), nil))
	}
	return results
}

// routes lists a camera's actions, each with the targets that get it.
func routes(plan *setup.Plan, c config.Camera) string {
	names, labels := plan.Watched(c)
	if labels {
		names = append(names, notify.Labels)
	}
	var all []string
	for _, name := range names {
		all = append(all, name+" to "+recipients(plan.Config, c.Name, name))
	}
	return notify.Abridge(all, "; ")
}

func recipients(cfg config.Config, camera, name string) string {
	var places []string
	for i, t := range setup.Targets(cfg) {
		labels := slices.DeleteFunc(slices.Clone(t.Actions), func(listed string) bool { return action.Same(listed, action.Fall) || cfg.Defined(listed) >= 0 })
		switch {
		case !t.WantsCamera(camera):
		case t.WantsAction(name):
			places = append(places, fmt.Sprint(i+1))
		case name == notify.Labels && len(labels) > 0:
			places = append(places, fmt.Sprintf("%d (%s)", i+1, strings.Join(labels, ", ")))
		}
	}
	if len(places) == 0 {
		return "NATS alone"
	}
	return "NATS and notify " + strings.Join(places, ", ")
}
