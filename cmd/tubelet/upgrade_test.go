package main

import (
	"archive/zip"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tubelet/internal/classify"
	"tubelet/internal/notify"
)

// firstRelease unpacks a site that 0.1.0 made of generated footage: it taught the file, wrote the model, edited the
// configuration from its console, and was killed in an event. Most of the model's weights are zeros, to keep it small.
func firstRelease(t *testing.T) (dir string) {
	stored, err := zip.OpenReader("testdata/release-0.1.0.zip")
	must(t, err)
	defer stored.Close() //nolint:errcheck // only read
	dir = t.TempDir()
	must(t, os.CopyFS(dir, stored))
	return dir
}

func TestTheModelsOfTheFirstReleaseAnswerAsTheyDid(t *testing.T) {
	t.Parallel()
	dir := firstRelease(t)
	for _, c := range []struct {
		flags           []string
		none, tolerance float64 // int8 rounds differently on each instruction set
	}{
		{[]string{"--taught", filepath.Join(dir, "drop.safetensors")}, 0.5940382, 0.02},
		{[]string{"--model", filepath.Join(dir, "model.safetensors"), "--precision", "float32"}, 0.5021968, 1e-4},
	} {
		top := lines[classify.Answer](t, append([]string{"classify", filepath.Join(dir, "hall.mp4")}, c.flags...)...)[0].Top
		if len(top) != 2 || top[1].Action != "drop" || math.Abs(float64(top[0].Score)-c.none) > c.tolerance {
			t.Errorf("%v: %+v, want none at %v", c.flags, top, c.none)
		}
	}
}

func TestASiteOfTheFirstReleaseOpensWhole(t *testing.T) {
	t.Parallel()
	const whole, cutShort = "01MBGT5ZRXK74YZ7Q60RGDZRSZ", "01MBGT68TBB57EBTBFF3RFVVJX"
	dir := firstRelease(t)
	hook, inbox := newInbox(t)
	run := command(t, "run", "--config", filepath.Join(dir, "site.yaml"))
	run.Env = append(run.Env, "HOOK="+hook)
	cmd := start(t, run)
	if e := inbox.await(t, notify.Start, "hall").Event; e.Action != "drop" {
		t.Errorf("%+v", e)
	}
	shown := cmd.log.String() + string(get(t, cmd.console()+"/api/events")) + string(get(t, cmd.console()+"/api/state"))
	for _, want := range []string{
		`for "fall", "fight", "drop", "riding a bike"`, `"ignore":[[0,0,0.1,0.1]]`,
		fmt.Sprintf(`"id":%q,"type":"end"`, whole), `"verdict":"right"`, fmt.Sprintf(`"id":%q,"type":"end"`, cutShort), `"reason":"restart"`,
	} {
		if !strings.Contains(shown, want) {
			t.Errorf("no %s in %s", want, shown)
		}
	}
	for name, size := range map[string]int{whole + ".jpg": 3428, whole + ".mp4": 23430, cutShort + ".mp4": 12753} {
		if got := len(get(t, cmd.console()+"/evidence/"+name)); got != size {
			t.Errorf("%s has %d bytes", name, got)
		}
	}
}
