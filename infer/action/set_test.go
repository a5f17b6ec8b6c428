package action

import (
	"slices"
	"testing"
	"time"

	"tubelet/clipper"
	"tubelet/infer"
)

// reading gives every label a logit of 15, but for those named.
func reading(s *Set, logits map[string]float32) (r infer.Reading) {
	for label, phrase := range append(Background(), s.Words...) {
		logit, named := logits[phrase]
		if !named {
			logit = 15
		} else if label < Classes {
			r.Shortlist = append(r.Shortlist, infer.Candidate{Label: label, Logit: logit})
		}
		r.Logits = append(r.Logits, logit)
	}
	return r
}

func scores(s *Set, logits map[string]float32) []float32 {
	var all []int
	for i := range s.Actions {
		all = append(all, i)
	}
	return s.NewJudge(all).Score(0, clipper.View{}, reading(s, logits))
}

func TestAnActionMustBeatItsBackground(t *testing.T) {
	s := NewSet([]Action{{Name: "archery"}, {Name: "bow", Words: "shooting a bow"}, {Name: "walk", Words: "Someone walks."}})
	for name, c := range map[string]struct {
		logits map[string]float32
		want   []bool
	}{
		"nothing":            {nil, []bool{false, false, false}},
		"both at once":       {map[string]float32{"archery": 32, "shooting a bow": 29}, []bool{true, true, false}},
		"best but faint":     {map[string]float32{"archery": 24, "shooting a bow": 20}, []bool{false, false, false}},
		"an idle scene":      {map[string]float32{"archery": 28, "shooting a bow": 28, "an empty room": 29}, []bool{false, false, false}},
		"an unwatched label": {map[string]float32{"archery": 30, "yoga": 33}, []bool{false, false, false}},
		"five better labels": {
			map[string]float32{"shooting a bow": 25, "yoga": 26, "zumba": 26, "jogging": 26, "bowling": 26, "singing": 26},
			[]bool{false, false, false},
		},
		"an idle scene that is asked for": {map[string]float32{"Someone walks.": 25, "a person walking": 26}, []bool{false, false, true}},
	} {
		var got []bool
		for _, score := range scores(s, c.logits) {
			got = append(got, score >= 0.5)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestScoresDoNotDependOnOtherActions(t *testing.T) {
	logits := map[string]float32{"archery": 28, "yoga": 27, "shooting a bow": 23, "holding a bow": 30}
	few := NewSet([]Action{{Name: "archery"}, {Name: "bow", Words: "shooting a bow"}})
	more := NewSet([]Action{{Name: "other", Words: "holding a bow"}, {Name: "yoga"}, {Name: "archery"}, {Name: "bow", Words: "shooting a bow"}})
	if a, b := scores(few, logits), scores(more, logits)[2:]; !slices.Equal(a, b) {
		t.Errorf("%v alone, %v among others", a, b)
	}
}

func TestACounterExampleMustMatchWorse(t *testing.T) {
	s := NewSet([]Action{{Name: "cycling", Words: "riding a bike", Unless: []string{"a parked bicycle"}}})
	for parked, want := range map[float32]bool{27: true, 29: false} {
		if got := scores(s, map[string]float32{"riding a bike": 28, "a parked bicycle": parked})[0]; got >= 0.5 != want {
			t.Errorf("with the counter-example at %v: %v", parked, got)
		}
	}
}

// Each letter of a case is a frame: upright, down, or in bed, which looks like down but more like bed.
func TestAChangeScoresForAsLongAsItLasts(t *testing.T) {
	s := NewSet([]Action{{Name: "collapse", From: []string{"u"}, To: []string{"d"}, Unless: []string{"b"}}})
	axis := func(values ...float32) []float32 { return append(values, make([]float32, 32-len(values))...) }
	s.Bind(append(slices.Repeat([][]float32{axis(1)}, len(Background())), axis(1), axis(0, 1), axis(0, 0, 1)))
	looks := map[rune][]float32{'u': axis(1), 'd': axis(0, 1), 'b': axis(0, 1, 2)}
	for _, c := range []struct {
		frames string
		moved  float32
		want   string
	}{
		{"uuuuuuuudddddddddddddddddddddddddd", 0.1, "-#########----"},
		{"uuuuuuuudddduuuuuuuu", 0.1, "-###---"},
		{"dddddddduuuuuuuu", 0.1, "-----"},
		{"uuuuuuuubbbbbbbb", 0.1, "-----"},
		{"uuuuuuuudddddddd", 1, "-----"},
	} {
		var frames []*infer.Encoding
		for _, letter := range c.frames {
			frames = append(frames, &infer.Encoding{Vector: looks[letter]})
		}
		got, judge := "", s.NewJudge([]int{0})
		for i := 0; i+8 <= len(frames); i += 2 {
			view := clipper.View{Motion: []clipper.Motion{{Area: c.moved}}}
			score := judge.Score(time.Duration(i)*time.Second/4, view, infer.Reading{Vector: frames[i].Vector, Frames: frames[i : i+8]})[0]
			got += map[bool]string{true: "#", false: "-"}[score > 0.5]
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.frames, got, c.want)
		}
	}
}

func TestTheBuiltInFallOpens(t *testing.T) {
	m, err := FallModel()
	if err != nil {
		t.Fatal(err)
	}
	if a := m.Actions[0]; len(m.Actions) != 1 || a.Name != Fall || !a.Moves || !m.Lasting {
		t.Errorf("%+v", m.Actions)
	}
}
