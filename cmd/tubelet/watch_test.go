package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tubelet/event"
	"tubelet/infer/action"
	"tubelet/internal/testcam"
	"tubelet/watch"
)

// figure makes a video in which a drawn person stands, topples at 3 s and stays down.
func figure(t *testing.T) string {
	t.Helper()
	const person = "color=0x00ff00:s=300x300:r=12:d=9,drawbox=137:20:26:28:0xd0a080:fill," +
		"drawbox=128:50:44:52:0x2040a0:fill,drawbox=116:52:10:48:0x2040a0:fill,drawbox=174:52:10:48:0x2040a0:fill," +
		"drawbox=130:102:17:50:0x202020:fill,drawbox=153:102:17:50:0x202020:fill,rotate='PI/2*pow(clip(t-3,0,1),2)':c=0x00ff00,colorkey=0x00ff00:0.4"
	path := filepath.Join(t.TempDir(), "figure.mp4")
	must(t, testcam.Make(path, "-f lavfi -i color=0xd8d0c0:s=384x224:r=12:d=9,drawbox=0:140:384:84:0x907050:fill[room];"+
		person+"[person];[room][person]overlay=0:40 -pix_fmt yuv420p"))
	return path
}

func TestPackageWatchGivesWhatRunDoes(t *testing.T) {
	t.Parallel()
	summary := func(e event.Event) string {
		return fmt.Sprint(e.Camera, e.Action, e.Type, e.Seq, e.Score, *e.StartS, e.Reason)
	}
	for video, a := range map[string]string{figure(t): action.Fall, colours(t, 2, 5, 9): red} {
		const threshold = 0.4 // a drawing is less of a fall than a person is
		config := write(t, "site.yaml", fmt.Sprintf("actions: {%s: {threshold: %v}}", a, threshold))
		var got, want []string
		must(t, watch.Run(t.Context(), video, []action.Action{{Name: a, Threshold: threshold}}, func(e event.Event) { got = append(got, summary(e)) }))
		for _, e := range lines[event.Event](t, "run", video, "--config", config) {
			want = append(want, summary(e))
		}
		if len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", a, got, want)
		}
	}
}

func TestLeafPackagesBringInLittle(t *testing.T) {
	for pkg, banned := range map[string][]string{
		"video": {"tubelet/", "."}, "event": {"tubelet/", "nats", "rtsp"}, "smooth": {"nats", "rtsp"}, "infer": {"gorgonia", "nats"}, "watch": {"gorgonia", "nats"},
	} {
		deps, err := exec.Command("go", "list", "-f", "{{join .Deps `\n`}}", "tubelet/"+pkg).Output()
		must(t, err)
		for _, name := range banned {
			if strings.Contains(string(deps), name) {
				t.Errorf("%s brings in %s", pkg, name)
			}
		}
	}
}
