package main

import (
	"flag"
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
	"tubelet/internal/train"
)

// bars films bars that slide across or down, in a folder for each.
func bars(t *testing.T, variants ...int) string {
	dir := t.TempDir()
	for _, n := range variants {
		for action, axis := range map[string]string{"across": "X", "down": "Y"} {
			must(t, os.MkdirAll(filepath.Join(dir, action), 0o700))
			must(t, testcam.Make(filepath.Join(dir, action, fmt.Sprint(action, n, ".mp4")), fmt.Sprintf(
				"-f lavfi -i color=s=64x64:r=15:d=3,geq=lum='128+90*sin((%s-%d*T)/%d)':cb=128:cr=128 -pix_fmt yuv420p -g 15 -bf 0", axis, 24+2*n, 4+n%2)))
		}
	}
	return dir
}

func TestATrainedModelServesEveryCommand(t *testing.T) {
	t.Parallel()
	lesson, trial, model := bars(t, 0, 1, 2), bars(t, 3), filepath.Join(t.TempDir(), "model.safetensors")
	must(t, os.WriteFile(filepath.Join(lesson, "down", "broken.mp4"), []byte("text"), 0o600))
	flags := []string{"--side", "32", "--frames", "8", "--depths", "1,1,2,2", "--batch", "4", "--epochs", "40", "--penalty", "1", "--rate", "0.001", "--mix", "0.3"}
	curve := lines[train.Point](t, slices.Concat([]string{"train", lesson, "--out", model, "--validate", trial}, flags)...)
	if first, last := curve[0], curve[len(curve)-1]; *last.Accuracy != 1 || last.R >= first.R || last.Loss >= first.Loss {
		t.Errorf("from %v to %v", first, last)
	}

	// Stopped and started again, it takes the very same steps.
	again := filepath.Join(t.TempDir(), "again.safetensors")
	args := slices.Concat([]string{"train", lesson, "--out", again}, flags)
	cmd := &running{Cmd: command(t, args...)}
	cmd.Stdout, cmd.Stderr = &cmd.out, &cmd.log
	must(t, cmd.Start())
	eventually(t, func() bool { return strings.Count(cmd.out.String(), "\n") > 3 }, cmd.log.String)
	must(t, cmd.Process.Signal(os.Interrupt))
	if cmd.Wait() == nil || finish(command(t, append(args, "--seed", "1")...)).code != 1 {
		t.Errorf("another job took over: %s", &cmd.log)
	}
	o := finish(command(t, args...))
	want, _ := os.ReadFile(model)
	if got, _ := os.ReadFile(again); strings.Contains(o.stderr, "from step 0 ") || !slices.Equal(got, want) {
		t.Errorf("it did not resume: %+v", o)
	}

	across, down := filepath.Join(trial, "across", "across3.mp4"), filepath.Join(trial, "down", "down3.mp4")
	for _, flags := range [][]string{nil, {"--exact"}} {
		answers := lines[classify.Answer](t, append([]string{"classify", "--model", model, across, down}, flags...)...)
		if answers[0].Top[0].Action != "across" || answers[1].Top[0].Action != "down" {
			t.Errorf("%v: %+v", flags, answers)
		}
	}
	if r := lines[eval.Ranking](t, "eval", trial, "--model", model, "--views", "3x2")[0]; r.Top1 != 1 || r.Videos != 2 || r.MultiplyAdds == 0 {
		t.Errorf("%+v", r)
	}
	if events := withoutUpdates(lines[event.Event](t, "run", "--model", model, down, colours(t, 0, 3, 3))); len(events) != 2 || events[0].Action != "down" {
		t.Errorf("a still picture and one action gave %+v", events)
	}
	taught := filepath.Join(t.TempDir(), "taught.safetensors")
	lines[teach.Result](t, "teach", lesson, "--model", model, "--out", taught, "--variations", "0")
	if total := lines[eval.Report](t, "eval", trial, "--model", model, "--taught", taught)[0].Total; total.Found != 2 || total.False != 0 {
		t.Errorf("%+v", total)
	}
	for want, args := range map[string][]string{
		"takes no words":  {"run", down, "--model", model, "--action", "dancing"},
		"not watched for": {"run", down, "--model", model, "--config", write(t, "a.yaml", "notify: [{url: 'http://127.0.0.1:1/', actions: [fall]}]")},
		"as safetensors":  {"train", lesson, "--out", again + ".pth"},
		"other weights":   {"run", down, "--taught", taught},
		"does not fit":    {"train", lesson, "--out", again, "--from", model, "--width", "64"},
	} {
		if o := finish(command(t, args...)); o.code == 0 || !strings.Contains(o.stderr, want) {
			t.Errorf("want %q, got %+v", want, o)
		}
	}

	camera, err := testcam.Start(across, testcam.Options{})
	must(t, err)
	defer camera.Close()
	live := startLive(t, "--json", "--model", model, "--nats", broker(t), "hall="+camera.URL(0))
	eventually(t, func() bool { return slices.Equal(live.story(), []string{"hall across start"}) }, live.log.String)
}

var trained = flag.String("trained", "", "a folder with model.safetensors, and in test a folder of one video for each class")

// It only reports, for docs/mgmvit.md. Each video is a camera, with a still picture before and after it.
func TestMeasureATrainedModelOnCameras(t *testing.T) {
	if *trained == "" {
		t.Skip("no -trained FOLDER")
	}
	videos, err := filepath.Glob(filepath.Join(*trained, "test", "*", "*"))
	must(t, err)
	args := []string{"--json", "--nats", broker(t), "--model", filepath.Join(*trained, "model.safetensors")}
	for _, video := range videos {
		padded := filepath.Join(t.TempDir(), "padded.mp4")
		must(t, testcam.Make(padded, "-i "+video+" -vf tpad=start_mode=clone:start_duration=3:stop_mode=clone:stop_duration=4 -pix_fmt yuv420p -g 50 -bf 0"))
		camera, err := testcam.Start(padded, testcam.Options{Once: true})
		must(t, err)
		defer camera.Close()
		args = append(args, filepath.Base(filepath.Dir(video))+"="+camera.URL(0))
	}
	cmd := startLive(t, args...)
	eventually(t, func() bool { return strings.Count(cmd.log.String(), "not_found") == len(videos) }, cmd.log.String)
	right, others := 0, []string(nil)
	for _, e := range cmd.events() {
		if e.Type == event.Start && e.Action == e.Camera {
			right++
		} else if e.Type == event.Start {
			others = append(others, e.Action+" for "+e.Camera)
		}
	}
	fmt.Printf("Over RTSP, %d right events from %d cameras; others: %q\n", right, len(videos), others)
}
