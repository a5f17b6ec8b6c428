package models

import (
	"slices"
	"testing"

	"tubelet/infer"
	"tubelet/infer/action"
	"tubelet/infer/kernel"
	"tubelet/infer/temporal"
)

// fakeLexicon gives each of some phrases an axis of its own, and all others the last.
func fakeLexicon(t *testing.T, phrases ...string) *lexicon {
	l, err := newLexicon(func(texts []string) (vectors [][]float32, _ error) {
		for _, text := range texts {
			v := make([]float32, kernel.Block)
			v[(slices.Index(phrases, text)+len(v))%len(v)] = 1
			vectors = append(vectors, v)
		}
		return vectors, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// scores gives every phrase a logit of 15, but for those named. Archery comes first, and then the descriptions.
func scores(t *testing.T, logits map[string]float32, descriptions ...Description) []float32 {
	logit := func(phrase string) float32 {
		if logit, named := logits[phrase]; named {
			return logit
		}
		return 15
	}
	r := infer.Reading{Vector: make([]float32, kernel.Block)}
	for label, phrase := range background() {
		r.Logits = append(r.Logits, logit(phrase))
		if logits[phrase] > 0 && label < action.Classes {
			r.Shortlist = append(r.Shortlist, infer.Candidate{Label: label, Logit: logit(phrase)})
		}
	}
	var phrases []string
	for _, d := range descriptions {
		phrases = slices.Concat(phrases, []string{d.Words}, d.Unless)
	}
	for axis, phrase := range phrases {
		r.Vector[axis] = logit(phrase) / 100
	}
	words, err := fakeLexicon(t, phrases...).WordScorer(descriptions)
	if err != nil {
		t.Fatal(err)
	}
	archery := kineticsScorer([]int{slices.Index(action.Kinetics(), "archery")})
	return append(archery(r), words(r)...)
}

func TestAnActionMustBeatItsBackground(t *testing.T) {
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
		for _, score := range scores(t, c.logits, Description{Words: "shooting a bow"}, Description{Words: "Someone walks."}) {
			got = append(got, score >= 0.5)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestScoresDoNotDependOnOtherActions(t *testing.T) {
	logits := map[string]float32{"archery": 28, "yoga": 27, "shooting a bow": 23, "holding a bow": 30}
	few := scores(t, logits, Description{Words: "shooting a bow"})
	more := scores(t, logits, Description{Words: "shooting a bow"}, Description{Words: "holding a bow"})
	if !slices.Equal(few, more[:2]) {
		t.Errorf("%v alone, %v among others", few, more)
	}
}

func TestACounterExampleMustMatchWorse(t *testing.T) {
	cycling := Description{Words: "riding a bike", Unless: []string{"a parked bicycle"}}
	for parked, want := range map[float32]bool{27: true, 29: false} {
		got := scores(t, map[string]float32{"riding a bike": 28, "a parked bicycle": parked}, cycling)[1]
		if got >= 0.5 != want {
			t.Errorf("with the counter-example at %v: %v", parked, got)
		}
	}
}

// Each letter of a case is a frame: upright, down, or in bed, which looks like down but more like bed.
func TestAChangeHasADirection(t *testing.T) {
	score, err := fakeLexicon(t, "u", "d", "b").ChangeScorer([]string{"u"}, []string{"d"}, []string{"b"})
	if err != nil {
		t.Fatal(err)
	}
	looks := map[rune][]float32{'u': {1}, 'd': {0, 1}, 'b': {0, 1, 2}}
	for frames, want := range map[string]bool{"uuuudddd": true, "dddduuuu": false, "dddddddd": false, "uuuubbbb": false} {
		var o temporal.Observation
		for _, letter := range frames {
			vector := make([]float32, kernel.Block)
			copy(vector, looks[letter])
			o.Frames = append(o.Frames, &temporal.Frame{Vector: kernel.Normalize(vector)})
		}
		if got := score(o); got > 0.5 != want {
			t.Errorf("%s scores %v", frames, got)
		}
	}
}

func TestTheChosenKernelsHoldEverywhere(t *testing.T) {
	defer kernel.Use(kernel.Best())
	_, err := Open(t.Context(), Options{Name: t.TempDir(), Kernels: "go"})
	if err == nil || kernel.Active() != kernel.Go {
		t.Errorf("%v kernels, and the error %v for an empty folder", kernel.Active(), err)
	}
}
