package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/jpeg"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tubelet/event"
	"tubelet/internal/check"
	"tubelet/internal/notify"
	"tubelet/internal/testcam"
	"tubelet/publish"
)

func get(t *testing.T, link string) []byte {
	t.Helper()
	response, err := http.Get(link)
	must(t, err)
	body, err := io.ReadAll(response.Body)
	must(t, err)
	must(t, response.Body.Close())
	return body
}

// The camera takes one viewer, so recognition and evidence must share a session.
func TestAnAlarmComesWithEvidenceAndNoSecret(t *testing.T) {
	t.Parallel()
	const password = "hun@ter#2/:%+"
	camera, err := testcam.Start(colours(t, 7, 10, 17), testcam.Options{Once: true, User: "me", Password: password, Faults: testcam.Faults{OneViewer: true}})
	must(t, err)
	defer camera.Close()
	hook, notices := newInbox(t)
	address, data := freeAddress(t), t.TempDir()
	config := write(t, "site.yaml", fmt.Sprintf(`
cameras:
  hall: {url: %q, user: me, password: "${file:%s}"}
  dead: {url: "rtmp://%s/live/hun2ter9key?token=hunter"}
actions: {red: {describe: %s}}
nats: {listen: %q}
notify: [{url: %q, outage: 2s}]`, camera.URL(0), write(t, "password", password+"\r\n"), freeAddress(t), red, address, hook))
	cmd := startLive(t, "--config", config, "--data", data)

	outage, event := notices.await(t, notify.Outage, "dead"), notices.await(t, notify.Start, "hall").Event
	picture, err := jpeg.Decode(bytes.NewReader(get(t, event.Snapshot)))
	must(t, err)
	if r, g, _, _ := picture.At(100, 100).RGBA(); r < 4*g {
		t.Errorf("the snapshot is not red: %v", picture.At(100, 100))
	}
	link, err := url.Parse(event.Clip)
	must(t, err)
	processes, _ := exec.Command("ps", "-eo", "args").Output()
	shown := outage.Text + string(get(t, "http://"+link.Host+"/health")) + string(processes)

	// While it runs, check goes through its server.
	o := finish(command(t, "check", "--test-event", "--config", write(t, "b.yaml", fmt.Sprintf("nats: {listen: %q}", address)), "--data", data))
	if o.code != 0 || len(lines[publish.Event](t, "events", "--replay", "--nats", address, "--action", "test")) != 2 {
		t.Errorf("check: %+v", o)
	}

	notices.await(t, notify.Outage, "hall") // the video is over
	said, err := exec.Command("ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0", event.Clip).Output()
	var seconds float64
	if _, scanErr := fmt.Sscan(string(said), &seconds); err != nil || scanErr != nil || seconds < 13 || seconds > 16.5 {
		t.Errorf("3 s with 5 s on either side, from a keyframe, gave a clip of %s", said)
	}
	must(t, cmd.Process.Signal(os.Interrupt))
	must(t, cmd.Wait())
	must(t, filepath.WalkDir(data, func(path string, _ os.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		shown += string(content)
		return err
	}))
	for _, secret := range []string{password, url.QueryEscape(password), "hun2ter9key", "token=hunter"} {
		if strings.Contains(shown+cmd.log.String(), secret) {
			t.Errorf("%q shows", secret)
		}
	}
}

func TestCheckSaysWhatToFix(t *testing.T) {
	t.Parallel()
	video := colours(t, 0, 1, 2)
	camera, err := testcam.Start(video, testcam.Options{User: "me", Password: "right"})
	must(t, err)
	defer camera.Close()
	hook, notices := newInbox(t)
	server := broker(t)
	config := write(t, "site.yaml", fmt.Sprintf(`
cameras:
  good: {url: %[1]q, user: me, password: right}
  locked: {url: %[1]q, user: me, password: wrong}
  dead: {url: "rtsp://%[2]s/"}
  file: {url: %[3]q}
  broken: {url: %[4]q}
notify: [{url: %[5]q, actions: [yoga]}, {url: "http://%[2]s/"}]`, camera.URL(0), freeAddress(t), video, write(t, "broken.mp4", "text"), hook))

	results := func(args ...string) map[string]string {
		o, all := finish(command(t, append([]string{"check", "--json"}, args...)...)), map[string]string{}
		for line := range strings.Lines(o.stdout) {
			var r check.Result
			must(t, json.Unmarshal([]byte(line), &r))
			all[r.Part] = fmt.Sprint(r.OK, " ", r.Detail)
		}
		if o.code != 1 {
			t.Errorf("%+v", o)
		}
		return all
	}
	got := results("--config", config, "--nats", server, "--listen", "off", "--test-event")
	got["no server"] = results("--nats", freeAddress(t), "--listen", "off", camera.URL(0))["NATS and the data folder"]
	for part, want := range map[string]string{
		"FFmpeg": "true", "model": "true", "NATS and the data folder": "true", "no server": "false",
		"camera good": "true H.264, 320x180", "camera locked": "false the camera refused the user name or password",
		"camera dead": "false cannot connect", "camera file": "true", "camera broken": "false",
		"watching good": "true fall to NATS and notify 2; the model's labels to NATS and notify 1 (yoga), 2",
		"notify 1":      "true", "notify 2": "false no answer",
	} {
		if !strings.HasPrefix(got[part], want) {
			t.Errorf("%s: got %q, want %q", part, got[part], want)
		}
	}
	stored := lines[event.Event](t, "events", "--replay", "--nats", server)
	if len(stored) != 2 || !stored[0].Test || !stored[1].Test || len(notices.all()) != 1 || !notices.all()[0].Event.Test {
		t.Errorf("stored %+v", stored)
	}
}
