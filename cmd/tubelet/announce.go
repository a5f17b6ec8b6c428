package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"tubelet/infer/action"
	"tubelet/internal/config"
	"tubelet/internal/pipeline"
)

func announce(cfg config.Config, r *pipeline.Recogniser, o *pipeline.Outputs, w *pipeline.Watcher) {
	var cameras, actions []string
	for _, c := range cfg.Cameras {
		cameras = append(cameras, c.Name)
	}
	named := r.Actions.Actions
	if r.Classes == nil && (len(cfg.Actions) == 0 || cfg.AlsoDefaults) {
		named = slices.DeleteFunc(slices.Clone(named), action.Action.IsKinetics)
	}
	for _, a := range named {
		actions = append(actions, fmt.Sprintf("%q", a.Name))
	}
	what := some(cameras) + " for " + some(actions)
	if len(named) < len(r.Actions.Actions) {
		what = strings.Replace(what+" and the 400 Kinetics actions", " for  and ", " for ", 1)
	}
	if cfg.Cluster != "" {
		what = fmt.Sprintf("a share of cluster %s, as %s", cfg.Cluster, w.Worker)
	}
	fmt.Fprintf(os.Stderr, "Watching %s (%s kernels, %d threads).\n", what, r.Kernels, r.Threads)
	if o.Web != nil {
		fmt.Fprintf(os.Stderr, "The console is at %s\n", o.Web.URL)
	}
	if url := o.Publisher.URL(); url == "" {
		fmt.Fprintln(os.Stderr, "To publish the events of files, add --nats URL.")
	} else {
		fmt.Fprintf(os.Stderr, "Subscribe to %s.event.> on %s, or run tubelet events.\n", cfg.NATS.Prefix, url)
	}
}

func some(names []string) string {
	if len(names) > 8 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:6], ", "), len(names)-6)
	}
	return strings.Join(names, ", ")
}
