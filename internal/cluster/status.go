package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"tubelet/internal/terminal"
)

// Status says who watches what.
type Status struct {
	Cluster string         `json:"cluster"`
	Workers []WorkerStatus `json:"workers"`
	// Unwatched lists the cameras that no worker has: for a moment in a handover, or for want of room.
	Unwatched []string `json:"unwatched"`

	// First is true for just one member, which speaks for the cameras that nobody has.
	First bool `json:"-"`

	// Configured says that some worker has published a configuration.
	Configured bool `json:"-"`

	session string // of the member that saw it
}

// WorkerStatus is a worker and its cameras.
type WorkerStatus struct {
	Worker
	Cameras []string `json:"cameras"`
}

// Look returns the status without joining.
func (c *Cluster) Look(ctx context.Context) (Status, error) {
	v := newView()
	f, err := c.follow(ctx, &v)
	f.stop()
	return v.report(c.Name, v.site.Cameras, cameraKey), err
}

// first is the oldest session that is not over.
func (v *view) first() (session string) {
	for other, l := range v.leases {
		if l.revision > 0 && l.Name != "" && (session == "" || other < session) {
			session = other
		}
	}
	return session
}

func (v *view) report(cluster string, cameras []string, key func(string) string) Status {
	s, owned := Status{Cluster: cluster, Workers: []WorkerStatus{}, Unwatched: []string{}}, map[string][]string{}
	for _, name := range cameras {
		if session := v.owners[key(name)].session; v.leases[session].revision > 0 && !v.isOver(session) {
			owned[session] = append(owned[session], name)
		} else {
			s.Unwatched = append(s.Unwatched, name)
		}
	}
	for session, l := range v.leases {
		if l.revision > 0 && l.Name != "" {
			s.Workers = append(s.Workers, WorkerStatus{l.Worker, append([]string{}, owned[session]...)})
		}
	}
	slices.SortFunc(s.Workers, func(a, b WorkerStatus) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), slices.Compare(a.Cameras, b.Cameras))
	})
	return s
}

func (s Status) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "worker\tload\tcameras")
	for _, w := range s.Workers {
		var cameras []string
		for _, name := range w.Cameras {
			if reason := w.Troubled[name]; reason != "" {
				name += " (" + reason + ")"
			}
			cameras = append(cameras, name)
		}
		_, _ = fmt.Fprintf(table, "%s\t%.0f%%\t%d of %d\t%s\n", terminal.Safe(w.Name), 100*w.Load, len(cameras), w.Capacity, terminal.Safe(strings.Join(cameras, ", ")))
	}
	_ = table.Flush()
	for _, w := range s.Workers {
		if w.Fault != "" {
			fmt.Fprintf(&text, "%s refused the configuration: %s\n", terminal.Safe(w.Name), terminal.Safe(w.Fault))
		}
	}
	if len(s.Unwatched) > 0 {
		fmt.Fprintf(&text, "Nobody watches %s. Add a worker, or raise --capacity.\n", terminal.Safe(strings.Join(s.Unwatched, ", ")))
	}
	return text.String()
}
