package main

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tubelet/internal/classify"
	"tubelet/internal/testcam"
	"tubelet/internal/testclip"
)

func TestClassifyExactMatchesTransformers(t *testing.T) {
	t.Parallel()
	var reference struct {
		Labels []string
		Exact  []struct{ Logits []float64 }
	}
	data, err := os.ReadFile("../../infer/xclip/testdata/logits.json")
	must(t, err)
	must(t, json.Unmarshal(data, &reference))
	var pixels []byte
	for _, f := range testclip.Draw(1, 224, 8) {
		pixels = append(pixels, f.Pix...)
	}
	// The bars at the sides are for the centre crop to take off.
	video := filepath.Join(t.TempDir(), "clip.mkv")
	must(t, testcam.Make(video, "-f rawvideo -pix_fmt rgb24 -s 224x224 -i "+write(t, "clip.rgb", string(pixels))+" -vf pad=320:224:48 -c:v png"))

	args := []string{"classify", "--exact", video}
	for _, label := range reference.Labels {
		args = append(args, "--action", label)
	}
	compared := 0
	for _, g := range lines[classify.Answer](t, args...)[0].Top {
		if i := slices.Index(reference.Labels, g.Action); i >= 0 {
			if compared++; math.Abs(float64(g.Logit)-reference.Exact[1].Logits[i]) > 0.01 {
				t.Errorf("%s: got %v, want %v", g.Action, g.Logit, reference.Exact[1].Logits[i])
			}
		}
	}
	if compared < 4 {
		t.Errorf("only %d logits were given", compared)
	}
}

func TestClassifyRanksNoneAmongWords(t *testing.T) {
	t.Parallel()
	grey, moment := colours(t, 8, 9, 3), filepath.Join(t.TempDir(), "moment.mp4")
	must(t, testcam.Make(moment, "-f lavfi -i color=red:s=180x320:d=0.1 -pix_fmt yuv420p"))
	answers := lines[classify.Answer](t, "classify", "--action", red, "--action", "riding a bike", moment, grey)
	if len(answers) != 2 || answers[0].File != moment || answers[0].Top[0].Action != red || answers[1].Top[0].Action != "none" || len(answers[1].Top) != 3 {
		t.Errorf("%+v", answers)
	}
}

func TestABrokenFileDoesNotStopTheOthers(t *testing.T) {
	t.Parallel()
	good, bad := colours(t, 0, 3, 3), write(t, "notes.mp4", "not a video")
	for _, verb := range []string{"classify", "run"} {
		o := finish(command(t, verb, "--action", red, bad, good))
		if o.code != 1 || !strings.Contains(o.stdout, red) || !strings.Contains(o.stderr, "tubelet: "+bad) {
			t.Errorf("%s: %+v", verb, o)
		}
	}
}
