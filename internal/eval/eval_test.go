package eval_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"tubelet/internal/dataset"
	"tubelet/internal/eval"
	"tubelet/smooth"
)

const hostile = "<script>fall"

var setup = eval.Setup{Names: []string{hostile, "other"}, Rules: []smooth.Rule{smooth.DefaultRule(), smooth.DefaultRule()}, Hop: time.Second / 2}

// video is six minutes long, and the first action scores 0.8 for three seconds from each given one.
func video(action string, spans []dataset.Span, from ...int) eval.Video {
	v := eval.Video{Video: dataset.Video{Name: action + "/a.mp4", Action: action, Spans: spans}}
	for end := 2 * time.Second; end <= 6*time.Minute; end += time.Second / 2 {
		scores := []float32{0, 0}
		for _, s := range from {
			if since := end.Seconds() - float64(s); since >= 0 && since < 3 {
				scores[0] = 0.8
			}
		}
		v.Clips = append(v.Clips, smooth.Clip{Start: end - 2*time.Second, End: end, Views: []smooth.View{{Scores: scores}}})
	}
	return v
}

var videos = []eval.Video{
	video(hostile, []dataset.Span{{Start: 9 * time.Second, End: 40 * time.Second}, {Start: 100 * time.Second, End: 101 * time.Second}}, 10, 30, 200),
	video(hostile, nil, 50),
	video(dataset.None, nil, 70),
}

func TestEventsAreHeldAgainstTheLabels(t *testing.T) {
	r := setup.Measure(videos)
	got, hours := r.Actions[0], (720-35.5-5.5)/3600
	if len(r.Actions) != 1 || got.Occurrences != 3 || got.Found != 2 || got.Repeated != 1 || got.False != 2 || *got.Precision != 0.4 || *got.Delay != 2 {
		t.Errorf("%s", r)
	}
	// The exact 95% interval for a Poisson count of two.
	for i, want := range []float64{2, 0.2422, 7.2247} {
		if math.Abs(got.FalsePerHour[i]*hours-want) > 1e-3 {
			t.Errorf("%v an hour in %v hours", *got.FalsePerHour, got.Hours)
		}
	}
	if want := "1 missed, repeated <script>fall at 31.0 s, false <script>fall at 201.0 s"; r.Videos[0].Faults() != want || r.Videos[1].Faults() != "" {
		t.Errorf("%s", r)
	}
}

func TestTheCurveFollowsTheThreshold(t *testing.T) {
	for _, p := range setup.Curve(0, videos) {
		if p.Threshold < 0.79 && p.Found != 2 || p.Threshold > 0.81 && p.Found+p.False != 0 {
			t.Errorf("%+v", p)
		}
	}
}

func TestNamesStayTextInThePage(t *testing.T) {
	var page strings.Builder
	if err := setup.WritePage(&page, setup.Measure(videos), videos); err != nil {
		t.Fatal(err)
	}
	if html := page.String(); strings.Contains(html, "<script") || strings.Count(html, "<svg") != 4 || !strings.Contains(html, "&lt;script&gt;fall/a.mp4") {
		t.Error(html)
	}
}

func TestLossCountsEachOccurrenceAndTheRest(t *testing.T) {
	const found, missed, raised = 0.2 * 0.2, 1, 0.8 * 0.8
	for i, want := range []float64{found + missed + raised, found, raised} {
		if got := setup.Loss(videos[i]); math.Abs(got-want) > 1e-6 {
			t.Errorf("video %d has a loss of %v, want %v", i, got, want)
		}
	}
}
