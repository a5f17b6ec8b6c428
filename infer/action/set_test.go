package action

import (
	"slices"
	"testing"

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

func TestAnActionMustBeatItsBackground(t *testing.T) {
	s := NewSet([]Action{{Name: "archery"}, {"bow", "shooting a bow"}, {"walk", "Someone walks."}})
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
		for _, score := range s.Score(reading(s, c.logits)) {
			got = append(got, score >= 0.5)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestScoresDoNotDependOnOtherActions(t *testing.T) {
	logits := map[string]float32{"archery": 28, "yoga": 27, "shooting a bow": 23, "holding a bow": 30}
	few := NewSet([]Action{{Name: "archery"}, {"bow", "shooting a bow"}})
	more := NewSet([]Action{{"other", "holding a bow"}, {Name: "yoga"}, {Name: "archery"}, {"bow", "shooting a bow"}})
	if a, b := few.Score(reading(few, logits)), more.Score(reading(more, logits))[2:]; !slices.Equal(a, b) {
		t.Errorf("%v alone, %v among others", a, b)
	}
}
