package score_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"tubelet/clipper"
	"tubelet/infer"
	"tubelet/infer/action"
	"tubelet/infer/kernel"
	"tubelet/infer/models"
	"tubelet/infer/temporal"
	"tubelet/internal/fakemodel"
	"tubelet/score"
	"tubelet/smooth"
	"tubelet/video"
)

// textModel passes for the default weights. Words score 0.25, and a change is one towards the second axis.
type textModel struct {
	fakemodel.Model
}

func (textModel) Identity() string {
	fall, _ := action.FallModel()
	return fall.Encoder.Weights
}

func (textModel) Input() infer.Input {
	return infer.Input{Frames: 8, Length: 2 * time.Second, Size: clipper.Size{Short: 224}}
}

func (textModel) Embed([]string) error { return nil }

func (textModel) WordScorer(d []models.Description) (models.Scorer, error) {
	return func(infer.Reading) []float32 { return slices.Repeat([]float32{0.25}, len(d)) }, nil
}

func (textModel) ChangeScorer(_, _, _ []string) (func(temporal.Observation) float32, error) {
	return func(o temporal.Observation) float32 { return max(2*o.Change()[1], 0) }, nil
}

func (textModel) PublishedLogits([]string) (func(infer.Reading) []float32, error) { return nil, nil }

// trainedModel has classes that exclude each other.
type trainedModel struct{ fakemodel.Model }

func (m trainedModel) Labels() models.Labels {
	return models.Labels{Names: m.Model.Labels().Names, Exclusive: true}
}

func watchlist(t *testing.T, m models.Model, actions ...action.Action) *score.Watchlist {
	t.Helper()
	w, err := score.NewWatchlist(m, 0, actions)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

var collapse = action.Action{Name: "collapse", From: []string{"up"}, To: []string{"down"}}

func TestANameAloneIsTheFallALabelOrWords(t *testing.T) {
	w := watchlist(t, textModel{}, action.Action{Name: action.Fall}, action.Action{Name: "FALL"}, action.Action{Name: "red"},
		action.Action{Name: "waving"}, action.Action{Name: "fall", Words: "autumn"}, collapse)
	for i, want := range []score.Kind{score.BuiltIn, score.BuiltIn, score.Label, score.Words, score.Words, score.Change} {
		if w.Entries[i].Kind != want {
			t.Errorf("%+v, want kind %d", w.Entries[i], want)
		}
	}
	if fall := w.Rules[0]; fall.Threshold != 0.75 || fall.MinDuration != time.Second || !fall.Lasting {
		t.Errorf("%+v", fall)
	}
}

func TestWhatCouldNeverBeSeenIsRefused(t *testing.T) {
	long := 30 * time.Second
	slow := collapse
	slow.MinDuration = &long
	for want, c := range map[string]struct {
		model  models.Model
		action action.Action
	}{
		"person_down":    {textModel{}, action.Action{Name: action.Fall, MinDuration: &long}},
		"would not fire": {textModel{}, slow},
		"threshold":      {textModel{}, action.Action{Name: "red", Threshold: 75}},
		"set both":       {textModel{}, action.Action{Name: "half", To: []string{"down"}}},
		"needs a name":   {textModel{}, action.Action{Words: "waving"}},
		"takes no words": {trainedModel{}, action.Action{Name: "waving"}},
	} {
		_, err := score.NewWatchlist(c.model, 0, []action.Action{c.action})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	_, err := score.NewWatchlist(textModel{}, 4*time.Second, []action.Action{{Name: action.Fall}})
	if err == nil || !strings.Contains(err.Error(), "clips of 2s") {
		t.Errorf("the fall took other clips: %v", err)
	}
}

// results makes a clip of every other run of eight letters, each a frame: upright or down.
func results(letters string, moved float32) (all []infer.Result) {
	var frames []*video.Frame
	var encodings []*infer.Encoding
	for i, letter := range letters {
		vector := make([]float32, kernel.Block)
		vector[strings.IndexRune("ud", letter)] = 1
		frames = append(frames, &video.Frame{Time: time.Duration(i) * time.Second / 4})
		encodings = append(encodings, &infer.Encoding{Vector: vector})
	}
	for i := 0; i+8 <= len(frames); i += 2 {
		view := clipper.View{Crop: &video.Crop{Box: video.Whole}, Motion: []clipper.Motion{{Area: moved}}}
		all = append(all, infer.Result{
			Clip:     clipper.Clip{Frames: frames[i : i+8], Views: []clipper.View{view}, Cut: i == 0},
			Readings: []infer.Reading{{Frames: encodings[i : i+8], Logits: []float32{0.5, 0.25, 0}}},
		})
	}
	return all
}

func mark(c smooth.Clip, place int) string {
	if c.Highest()[place] > 0.5 {
		return "#"
	}
	return "-"
}

func TestAChangeScoresForAsLongAsItLasts(t *testing.T) {
	for _, c := range []struct {
		frames string
		moved  float32
		want   string
	}{
		{"uuuuuuuudddddddddddddddddddddddddd", 0.1, "-#########----"},
		{"uuuuuuuudddduuuuuuuu", 0.1, "-###---"},
		{"dddddddduuuuuuuu", 0.1, "-----"},
		{"uuuuuuuudddddddd", 1, "-----"},
	} {
		scorer := watchlist(t, textModel{}, collapse).NewScorer()
		got := ""
		for _, r := range results(c.frames, c.moved) {
			got += mark(scorer.Score(r), 0)
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.frames, got, c.want)
		}
	}
}

func TestAChangeOutlastsASwitchButNotACut(t *testing.T) {
	for cut, want := range map[bool]string{false: "#", true: "-"} {
		scorer := watchlist(t, textModel{}, collapse).NewScorer()
		all := results("uuuuuuuudddddddddd", 0.1)
		last := all[len(all)-1]
		for _, r := range all[:len(all)-1] {
			scorer.Score(r)
		}
		scorer.Switch(watchlist(t, textModel{}, action.Action{Name: "waving"}, collapse))
		last.Clip.Cut = cut
		clip := scorer.Score(last)
		if got := mark(clip, 1); got != want || len(clip.Rules) != 2 {
			t.Errorf("with a cut %t: got %s and %d rules", cut, got, len(clip.Rules))
		}
	}
}

func TestNoneIsWhatTheBestActionsLeave(t *testing.T) {
	for _, c := range []struct {
		model models.Model
		moved float32
		want  []float32
	}{
		{textModel{}, 0.1, []float32{0.5, 0.25, 0.5}},
		{trainedModel{}, 0.1, []float32{0.5, 0.25, 0.25}},
		{trainedModel{}, 0, []float32{0, 0, 1}},
	} {
		w := watchlist(t, c.model, action.Action{Name: "red"}, action.Action{Name: "green"})
		scorer := w.NewScorer()
		var clips []smooth.Clip
		for _, r := range results("uuuuuuuuuuuu", c.moved) {
			clips = append(clips, scorer.Score(r))
		}
		got := w.Classify(clips)
		if !slices.EqualFunc(got, c.want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }) {
			t.Errorf("%T: got %v, want %v", c.model, got, c.want)
		}
	}
}
