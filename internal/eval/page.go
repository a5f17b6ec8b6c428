package eval

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"tubelet/smooth"
)

//go:embed page.html
var pageSource string

var page = template.Must(template.New("").Parse(pageSource))

// maxCurves bounds the page when hundreds of actions are watched. The labelled ones come first.
const maxCurves = 24

// Charts are drawn in a box of 100 by 100, which the page stretches.
type (
	curve struct {
		Action        string
		Threshold     float32 // as a percentage
		Recall, False string  // the points of two lines
		MostFalse     float64
		Points        []Point
	}
	timeline struct {
		Outcome
		Lines          []line
		Labels, Raised []bar
	}
	line struct{ Action, Points string }
	bar  struct {
		Left, Width  float64
		Class, Title string
	}
)

// WritePage writes a report on some videos as one HTML page that needs no other file.
func (s Setup) WritePage(w io.Writer, r Report, videos []Video) error {
	var data struct {
		Report
		Columns   []string
		Curves    []curve
		Timelines []timeline
	}
	data.Report, data.Columns = r, Columns
	shown := slices.SortedStableFunc(slices.Values(r.Actions), func(a, b Tally) int { return b.Occurrences - a.Occurrences })
	for _, t := range shown[:min(len(shown), maxCurves)] {
		data.Curves = append(data.Curves, s.drawCurve(slices.Index(s.Names, t.Action), videos))
	}
	for i, o := range r.Videos {
		data.Timelines = append(data.Timelines, s.drawTimeline(o, videos[i]))
	}
	slices.SortStableFunc(data.Timelines, func(a, b timeline) int { return min(len(b.Faults()), 1) - min(len(a.Faults()), 1) })
	return page.Execute(w, data)
}

func (s Setup) drawCurve(action int, videos []Video) curve {
	c := curve{Action: s.Names[action], Threshold: 100 * s.Rules[action].Threshold, Points: s.Curve(action, videos), MostFalse: 1}
	for _, p := range c.Points {
		if p.FalsePerHour != nil {
			c.MostFalse = max(c.MostFalse, p.FalsePerHour[0])
		}
	}
	for _, p := range c.Points {
		if p.Recall != nil {
			c.Recall += fmt.Sprintf("%.0f,%.1f ", 100*p.Threshold, 100-100**p.Recall)
		}
		if p.FalsePerHour != nil {
			c.False += fmt.Sprintf("%.0f,%.1f ", 100*p.Threshold, 100-100*p.FalsePerHour[0]/c.MostFalse)
		}
	}
	return c
}

// drawTimeline shows the smoothed scores of the video's own action and of those that it raised.
func (s Setup) drawTimeline(o Outcome, v Video) timeline {
	t, across, actions := timeline{Outcome: o}, 100/max(o.Seconds, 0.1), []string{o.Action}
	if len(s.Names) <= 3 {
		actions = append(actions, s.Names...)
	}
	for _, span := range o.Spans {
		t.Labels = append(t.Labels, bar{Left: across * span.Start.Seconds(), Width: across * (span.End - span.Start).Seconds()})
	}
	for _, e := range o.Events {
		actions = append(actions, e.Action)
		t.Raised = append(t.Raised, bar{across * e.Start, across * (e.End - e.Start), e.Verdict, fmt.Sprintf("%s, raised at %.1f s: %s", e.Action, e.Raised, e.Verdict)})
	}
	for action, name := range s.Names {
		if !slices.Contains(actions, name) {
			continue
		}
		one, alone := s.only(action, []Video{v})
		smoother := smooth.New(smooth.Options{Rules: one.Rules, Hop: s.Hop})
		var points strings.Builder
		for i, c := range alone[0].Clips {
			best := smoother.Add(c).Highest()[0]
			if i == 0 {
				fmt.Fprintf(&points, "0,%.0f ", 100-100*best)
			}
			fmt.Fprintf(&points, "%.2f,%.0f ", across*c.End.Seconds(), 100-100*best)
		}
		t.Lines = append(t.Lines, line{name, points.String()})
	}
	return t
}
