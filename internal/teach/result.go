package teach

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tubelet/internal/eval"
	"tubelet/internal/terminal"
)

// Result is what was taught, and how it did on videos that it had not seen.
type Result struct {
	File  string `json:"file"`
	Folds int    `json:"folds"`
	// Grouped says that groups were held out, and not single videos.
	Grouped bool `json:"grouped"`
	// Trial is the one that was taken, of Trials.
	Trial
	Trials []Trial `json:"tried"`
}

// Trial is the validation of one temporal model.
type Trial struct {
	Temporal   string             `json:"temporal"`
	Thresholds map[string]float32 `json:"thresholds"`
	// Wrong counts the videos with a missed or a false event, and Named those that classify gets right.
	Wrong int `json:"wrong"`
	Named int `json:"named"`
	// Loss is the mean Brier score of the videos and their variations.
	Loss float64 `json:"loss"`
	eval.Report

	faults, losses []float64 // of each video
}

func (r Result) String() string {
	var text strings.Builder
	n, unit := len(r.Videos), map[bool]string{true: "groups", false: "videos"}[r.Grouped]
	fmt.Fprintf(&text, "%d videos, with whole %s held out in %d folds:\n\n", n, unit, r.Folds)
	for _, t := range r.Trials {
		taken := map[bool]string{true: "  taken"}[t.Temporal == r.Temporal]
		fmt.Fprintf(&text, "  %-25s  events right in %d, classify right in %d, loss %.2f%s\n", t.Temporal, n-t.Wrong, t.Named, t.Loss, taken)
	}
	var thresholds []string
	for _, name := range slices.Sorted(maps.Keys(r.Thresholds)) {
		thresholds = append(thresholds, fmt.Sprintf("%s %.2f", terminal.Safe(name), r.Thresholds[name]))
	}
	fmt.Fprintf(&text, "\n%s\nThresholds: %s. They were picked on these videos, so try others with tubelet eval.\n", r.Report, strings.Join(thresholds, ", "))
	fmt.Fprintf(&text, "Wrote %s. Watch for it with --taught.\n", terminal.Safe(r.File))
	return text.String()
}
