package main

import (
	"fmt"
	"io"
	"strings"

	"tubelet/infer/kernel"
	"tubelet/internal/config"
	"tubelet/internal/notify"
	"tubelet/internal/setup"
	"tubelet/internal/site"
	"tubelet/score"
)

// announce says what is watched, and where to find the events.
func announce(w io.Writer, s *site.Site) {
	state := s.State()
	what := watched(state.Plan)
	if state.Config.Cluster != "" {
		what = fmt.Sprintf("a share of cluster %s, as %s", state.Config.Cluster, s.Worker())
	}
	lines := []string{fmt.Sprintf("Watching %s (%s kernels, %d threads).", what, kernel.Active(), state.Engine.Lanes)}
	lines = append(lines, state.Caveats()...)
	if state.ConsoleURL != "" {
		lines = append(lines, "The console is at "+state.ConsoleURL)
	}
	if url := s.Publisher().URL(); url == "" {
		lines = append(lines, "To publish the events of files, add --nats URL.")
	} else {
		lines = append(lines, fmt.Sprintf("Subscribe to %s.event.> on %s, or run tubelet events.", state.Config.NATS.Prefix, url))
	}
	_, _ = fmt.Fprintln(w, strings.Join(lines, "\n"))
}

func watched(plan *setup.Plan) string {
	var cameras, named []string
	for _, c := range plan.Config.Cameras {
		cameras = append(cameras, c.Name)
	}
	_, byDefault := plan.Watched(config.Camera{})
	labels := 0
	for _, e := range plan.All.Entries {
		if byDefault && e.Kind == score.Label {
			labels++
		} else {
			named = append(named, fmt.Sprintf("%q", e.Name))
		}
	}
	var actions []string
	if len(named) > 0 {
		actions = append(actions, notify.Abridge(named, ", "))
	}
	if labels > 0 {
		actions = append(actions, fmt.Sprintf("the %d Kinetics actions", labels))
	}
	return notify.Abridge(cameras, ", ") + " for " + strings.Join(actions, " and ")
}
