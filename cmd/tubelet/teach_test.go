package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tubelet/event"
	"tubelet/internal/classify"
	"tubelet/internal/eval"
	"tubelet/internal/teach"
	"tubelet/internal/testcam"
)

// film makes 9 s of a pattern that first paces about, which is its largest motion. If drop is not 0,
// it sinks at that second and stays down.
func film(t *testing.T, path string, variant, drop int) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	y := "30"
	if drop > 0 {
		y = fmt.Sprintf("30+110*clip(t-%d,0,1)", drop)
	}
	must(t, testcam.Make(path, fmt.Sprintf(
		"-f lavfi -i color=0x%[1]d06%[1]d70:s=224x224:r=12:d=9[room];smptebars=s=50x80[figure];[room][figure]overlay=shortest=1:x='%[2]d+70*sin(3*min(t,2.1))':y='%[3]s' -pix_fmt yuv420p",
		3+variant, 70+5*variant, y)))
	return path
}

func TestATaughtActionIsFoundInNewVideos(t *testing.T) {
	t.Parallel()
	lesson, trial := t.TempDir(), t.TempDir()
	for i := range 3 {
		film(t, filepath.Join(lesson, "drop", fmt.Sprint(i, ".mp4")), i, 5+i%2)
		film(t, filepath.Join(lesson, "none", fmt.Sprint(i, ".mp4")), i, 0)
	}
	must(t, os.WriteFile(filepath.Join(lesson, "drop", "broken.mp4"), []byte("text"), 0o600))
	dropping, pacing := film(t, filepath.Join(trial, "Drop", "a.mp4"), 4, 5), film(t, filepath.Join(trial, "none", "b.mp4"), 4, 0)
	must(t, os.WriteFile(filepath.Join(trial, "times.csv"), []byte("File;Start;End\r\na.mp4;5,0;6\r\n"), 0o600))

	file := filepath.Join(t.TempDir(), "drop.safetensors")
	o := finish(command(t, "teach", lesson, "--out", file, "--variations", "1"))
	if o.code != 0 || !strings.Contains(o.stderr, "broken.mp4") || !strings.Contains(o.stdout, "3 of 3") {
		t.Fatalf("%+v", o)
	}
	events := withoutUpdates(lines[event.Event](t, "run", "--taught", file, dropping, pacing))
	if len(events) != 2 || events[0].Camera != "a" || events[0].Action != "drop" || *events[0].StartS < 3.5 {
		t.Errorf("%+v", events)
	}
	page := filepath.Join(t.TempDir(), "report.html")
	total := lines[eval.Report](t, "eval", trial, "--taught", file, "--html", page)[0].Total
	if html, _ := os.ReadFile(page); total.Found != 1 || total.False != 0 || *total.Delay > 3.5 || !strings.Contains(string(html), "Drop/a.mp4") {
		t.Errorf("%+v", total)
	}

	// With FFmpeg broken, a second run can only have its features from the cache.
	first, _ := os.ReadFile(file)
	again, tools := command(t, "teach", lesson, "--out", file, "--variations", "1"), t.TempDir()
	must(t, os.Symlink("/bin/false", filepath.Join(tools, "ffmpeg")))
	again.Env = append(again.Env, "PATH="+tools)
	o = finish(again)
	if second, _ := os.ReadFile(file); o.code != 0 || !slices.Equal(first, second) {
		t.Errorf("the second run gave another file: %+v", o)
	}

	o = finish(command(t, "run", dropping, "--config", write(t, "a.yaml", fmt.Sprintf("clip: {length: 4s}\nactions: {x: {taught: %q}}", file))))
	if o.code == 0 || !strings.Contains(o.stderr, "clips of 2s, not 4s") {
		t.Errorf("%+v", o)
	}
}

func TestOpticalFlowRunsThroughTheSameClips(t *testing.T) {
	t.Parallel()
	lesson, file := t.TempDir(), filepath.Join(t.TempDir(), "turn.safetensors")
	turn := func(folder string, n, speed int) string {
		path := filepath.Join(lesson, folder, fmt.Sprint(n, ".mp4"))
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, testcam.Make(path, fmt.Sprintf(
			"-f lavfi -i color=gray:s=224x224:r=12:d=2.5[room];smptebars=s=80x80[figure];[room][figure]overlay=shortest=1:x=%d:y='70+%d*sin(t*8*PI)' -pix_fmt yuv420p",
			20+30*n, speed)))
		return path
	}
	// At four frames a second, a figure that shakes four times a second stands still.
	for n := range 3 {
		turn("shaking", n, 6)
		turn("none", n, 0)
	}
	result := lines[teach.Result](t, "teach", lesson, "--out", file, "--temporal", "two-stream", "--variations", "0")[0]
	answers := lines[classify.Answer](t, "classify", "--taught", file, turn(".new", 3, 5), turn(".new", 4, 0))
	if result.Wrong != 0 || answers[0].Top[0].Action != "shaking" || answers[1].Top[0].Action != "none" {
		t.Errorf("%s\n%+v", result, answers)
	}
}

func TestZonesAndZoomSeeWhatTheWholePictureDoesNot(t *testing.T) {
	t.Parallel()
	video := filepath.Join(t.TempDir(), "wide.mp4")
	must(t, testcam.Make(video, "-f lavfi -i smptehdbars=s=1280x720:r=8:d=4,hue=s=0[room];color=red:s=256x180:r=8:d=4,eq=brightness='0.1*mod(floor(4*t),2)':eval=frame,split[a][b];"+
		"[room][a]overlay=128:72[one];[one][b]overlay=896:468 -pix_fmt yuv420p"))
	config := write(t, "site.yaml", fmt.Sprintf(`
cameras:
  zoned: {url: %[1]q, zones_only: true, zones: {left: {area: [0.1, 0.1, 0.3, 0.35]}, middle: {area: [0.4, 0.4, 0.6, 0.6]}}}
  zoomed: {url: %[1]q, zoom: auto}
actions: {red: {describe: %[2]s, threshold: 0.25}}`, video, red))
	var got []string
	for _, e := range lines[event.Event](t, "run", "--config", config) {
		if e.Type == event.Start {
			got = append(got, fmt.Sprintf("%s %s %.1f,%.1f", e.Camera, e.Zone, (e.Box[0]+e.Box[2])/2, (e.Box[1]+e.Box[3])/2))
		}
	}
	if slices.Sort(got); !slices.Equal(got, []string{"zoned left 0.2,0.2", "zoomed  0.2,0.2", "zoomed  0.8,0.8"}) {
		t.Errorf("%q", got)
	}
}
