package smooth_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"tubelet/smooth"
	"tubelet/video"
)

const hop = 500 * time.Millisecond

var whole = video.Crop{Box: video.Whole}

func clip(i int, score float32) smooth.Clip {
	start := time.Duration(i) * hop
	return smooth.Clip{Start: start, End: start + 1750*time.Millisecond, Views: []smooth.View{{Crop: whole, Scores: []float32{score}}}}
}

func run(rule smooth.Rule, whole bool, clips []smooth.Clip) (reports []smooth.Report) {
	in, out := make(chan smooth.Clip, len(clips)), make(chan smooth.Report, len(clips)+1)
	for _, c := range clips {
		in <- c
	}
	close(in)
	if err := smooth.Run(context.Background(), in, smooth.Options{Rules: []smooth.Rule{rule}, Hop: hop, Whole: whole}, out); err != nil {
		panic(err)
	}
	close(out)
	for r := range out {
		reports = append(reports, r)
	}
	return reports
}

func ExampleRun() {
	clips, reports := make(chan smooth.Clip), make(chan smooth.Report)
	go func() {
		defer close(clips)
		for i, score := range []float32{0, 0, 0.9, 0.9, 0.9, 0.2, 0.9, 0.9, 0, 0, 0, 0, 0} {
			start := time.Duration(i) * time.Second / 2
			clips <- smooth.Clip{Start: start, End: start + 2*time.Second, Views: []smooth.View{{Scores: []float32{score}}}}
		}
	}()
	go func() {
		defer close(reports)
		_ = smooth.Run(context.Background(), clips, smooth.Options{Rules: []smooth.Rule{smooth.DefaultRule()}, Hop: time.Second / 2}, reports)
	}()
	for r := range reports {
		for _, c := range r.Changes {
			if c.Phase == smooth.End {
				fmt.Printf("%v to %v, peak %.1f\n", c.Start, c.End, c.Peak)
			}
		}
	}
	// Output: 1.5s to 5s, peak 0.9
}

// Each digit of a case is a clip's score in ninths, and | is a cut.
func TestOccurrences(t *testing.T) {
	for _, c := range []struct {
		name, scores string
		whole        bool
		want         string
	}{
		{"nothing", "", true, ""},
		{"one wrong clip", "0009000", true, ""},
		{"under the threshold", "4444444", true, ""},
		{"a whole file", "9999", true, "0s-3.25s"},
		{"a file of one clip", "9", true, "0s-1.75s"},
		{"a camera lost after one clip", "9", false, ""},
		{"hovering at the threshold", "6644336644336600000", true, "0s-7.875s"},
		{"a short dip", "999000999000000", true, "0s-5.875s"},
		{"again within the cooldown", "999000000999000000", true, "0s-2.875s"},
		{"again after it", "999000000000000999000000", true, "0s-2.875s 8s-10.375s"},
		{"a cut between two clips", "0|9|9|0", true, ""},
	} {
		var clips []smooth.Clip
		for i, digit := range c.scores {
			if digit != '|' {
				next := clip(len(clips), float32(digit-'0')/9)
				next.Cut = i > 0 && c.scores[i-1] == '|'
				clips = append(clips, next)
			}
		}
		var got []string
		for _, r := range run(smooth.DefaultRule(), c.whole, clips) {
			for _, e := range r.Changes {
				if e.Phase == smooth.End {
					got = append(got, fmt.Sprint(e.Start, "-", e.End))
				}
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", c.name, got, c.want)
		}
	}
}

func TestViewsThatOverlapShareAnEvent(t *testing.T) {
	crops := []video.Crop{whole, {ID: 1, Zone: "left", Box: video.Box{0, 0, 0.4, 1}}, {ID: 2, Zone: "right", Box: video.Box{0.6, 0, 1, 1}}}
	for _, c := range []struct{ name, whole, left, right, want string }{
		{"the whole alone", "99990000000", "00000000000", "00000000000", "start: end:"},
		{"both at once", "99990000000", "99990000000", "00000000000", "start:left end:left"},
		{"the zone later", "99999900000", "00099900000", "00000000000", "start: end:left"},
		{"the whole longer", "99999999000", "99900000000", "00000000000", "start:left end:left"},
		{"two places", "99999999999", "99900000000", "99999999999", "start:left start:right end:left end:right"},
		{"a zone's threshold", "00000000000", "66660000000", "66660000000", "start:left end:left"},
		{"the whole in the cooldown", "000000009990000", "999000000000000", "000000000000000", "start:left end:left"},
		{"the whole after it", "00000000999999999", "99900000000000000", "00000000000000000", "start:left end:left start: end:"},
	} {
		var clips []smooth.Clip
		for i := range c.whole {
			next := clip(i, 0)
			next.Views = nil
			for v, scores := range []string{c.whole, c.left, c.right} {
				next.Views = append(next.Views, smooth.View{Crop: crops[v], Scores: []float32{float32(scores[i]-'0') / 9}})
			}
			clips = append(clips, next)
		}
		rule := smooth.DefaultRule()
		rule.Zones = map[string]float32{"right": 0.8}
		var got []string
		for _, r := range run(rule, false, clips) {
			for _, e := range r.Changes {
				if e.Phase != smooth.Update {
					got = append(got, []string{"start:", "", "end:"}[e.Phase]+e.Zone)
				}
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", c.name, got, c.want)
		}
	}
}

func TestALastingActionCountsIfTheRecordingEndsFirst(t *testing.T) {
	rule := smooth.Rule{Threshold: 0.5, MinDuration: 3 * time.Second, Lasting: true}
	clips := []smooth.Clip{clip(0, 0), clip(1, 1), clip(2, 1)}
	for whole, want := range map[bool]int{true: 2, false: 0} {
		if reports := run(rule, whole, clips); len(reports[3].Changes) != want {
			t.Errorf("whole %t: %+v", whole, reports[3].Changes)
		}
	}
}

func TestEveryStartHasOneEndAndEventsDoNotOverlap(t *testing.T) {
	r, events := rand.New(rand.NewPCG(1, 2)), 0
	for range 500 {
		rule := smooth.Rule{Threshold: 0.1 + 0.8*r.Float32(), MinDuration: time.Duration(r.IntN(4)) * hop, Cooldown: time.Duration(r.IntN(12)) * hop}
		var clips []smooth.Clip
		for i, level := 0, float32(0); len(clips) < 100; i += 1 + r.IntN(10)/8 {
			if r.IntN(6) == 0 {
				level = r.Float32()
			}
			c := clip(i, level)
			c.Cut = r.IntN(30) == 0
			clips = append(clips, c)
		}
		last, lastAt := smooth.Change{Phase: smooth.End}, time.Duration(0)
		for _, report := range run(rule, r.IntN(2) == 0, clips) {
			for _, c := range report.Changes {
				sound := (c.Phase == smooth.Start) == (last.Phase == smooth.End) && c.Start <= c.End && c.End <= report.End && c.Peak >= rule.Threshold
				if c.Phase == smooth.Start {
					sound, events = sound && c.Start >= last.End, events+1
				} else {
					sound = sound && c.Start == last.Start && c.Peak >= last.Peak && (c.Phase == smooth.End || report.End-lastAt >= time.Second)
				}
				if !sound {
					t.Fatalf("%+v: %+v after %+v", rule, c, last)
				}
				last, lastAt = c, report.End
			}
		}
		if last.Phase != smooth.End {
			t.Fatalf("%+v: left open: %+v", rule, last)
		}
	}
	if events < 500 {
		t.Errorf("only %d events were tried", events)
	}
}

func TestReplacingRulesEndsOnlyTheEventsOfThoseThatGo(t *testing.T) {
	rules := func(names ...string) (all []smooth.Rule) {
		for _, name := range names {
			all = append(all, smooth.Rule{Name: name, Threshold: 0.5})
		}
		return all
	}
	s := smooth.New(smooth.Options{Rules: rules("goes", "stays"), Hop: time.Second / 2})
	started := s.Add(smooth.Clip{End: 2 * time.Second, Views: []smooth.View{{Scores: []float32{1, 1}}}}).Changes
	changed := s.Add(smooth.Clip{End: 2500 * time.Millisecond, Views: []smooth.View{{Scores: []float32{1, 0, 0}}}, Rules: rules("stays", "a", "b")}).Changes
	last := s.Finish().Changes
	if len(started) != 2 || len(changed) != 1 || !changed[0].Retired || changed[0].Track != started[0].Track ||
		len(last) != 1 || last[0].Retired || last[0].Track != started[1].Track || last[0].Rule != 0 {
		t.Errorf("%+v, then %+v, then %+v", started, changed, last)
	}
}
