package teach

import (
	"strings"
	"testing"

	"tubelet/internal/eval"
)

func TestTheSimplestModelThatIsAsGoodIsTaken(t *testing.T) {
	// Each model is spelled as its videos, with an x for one that went wrong.
	for want, models := range map[string][]string{
		"x.......": {"x.......", "........"},
		"........": {"xx......", "........"},
		"xx......": {"xxxx....", "xx......", ".......x"},
		"xxx.....": {"xxxxx...", "..x.xxxx", "xxx....."},
	} {
		var trials []Trial
		for _, videos := range models {
			trial := Trial{Temporal: videos, Wrong: strings.Count(videos, "x")}
			for _, v := range videos {
				trial.Videos = append(trial.Videos, eval.Outcome{Missed: strings.Count(string(v), "x")})
			}
			trials = append(trials, trial)
		}
		if got := cheapestOfTheBest(trials).Temporal; got != want {
			t.Errorf("of %q it took %q", models, got)
		}
	}
}
