package eval

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"tubelet/internal/terminal"
)

// Columns heads the cells of a tally.
var Columns = []string{"action", "found", "recall", "precision", "false", "hours", "false an hour (95%)", "median delay"}

// Cells are a tally's figures, for people.
func (t Tally) Cells() []string {
	or := func(x *float64, format string, times float64) string {
		if x == nil {
			return "-"
		}
		return fmt.Sprintf(format, *x*times)
	}
	rate := "-"
	if r := t.FalsePerHour; r != nil {
		rate = fmt.Sprintf("%.1f (%.1f to %.1f)", r[0], r[1], r[2])
	}
	return []string{
		terminal.Safe(t.Action), fmt.Sprintf("%d of %d", t.Found, t.Occurrences), or(t.Recall, "%.0f%%", 100), or(t.Precision, "%.0f%%", 100),
		fmt.Sprint(t.False), fmt.Sprintf("%.3f", t.Hours), rate, or(t.Delay, "%.1f s", 1),
	}
}

// Rows are the actions, and the total unless it says the same.
func (r Report) Rows() []Tally {
	if len(r.Actions) == 1 {
		return r.Actions
	}
	return append(r.Actions[:len(r.Actions):len(r.Actions)], r.Total)
}

// Faults says what went wrong in a video, if anything did.
func (o Outcome) Faults() string {
	var faults []string
	if o.Missed > 0 {
		faults = append(faults, fmt.Sprintf("%d missed", o.Missed))
	}
	for _, e := range o.Events {
		if e.Verdict != "right" {
			faults = append(faults, fmt.Sprintf("%s %s at %.1f s", e.Verdict, terminal.Safe(e.Action), e.Raised))
		}
	}
	return strings.Join(faults, ", ")
}

// String is the table of figures, and the videos that went wrong.
func (r Report) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, strings.Join(Columns, "\t"))
	for _, t := range r.Rows() {
		_, _ = fmt.Fprintln(table, strings.Join(t.Cells(), "\t"))
	}
	heading := "\nWrong:\n"
	for _, o := range r.Videos {
		if faults := o.Faults(); faults != "" {
			_, _ = fmt.Fprintf(table, "%s  %s\t%s\n", heading, terminal.Safe(o.Name), faults)
			heading = ""
		}
	}
	_ = table.Flush()
	return text.String()
}
