package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/pion/rtp"

	"tubelet/event"
	"tubelet/internal/notify"
	"tubelet/internal/site"
	"tubelet/internal/testcam"
)

// The ways in which a run could stop watching and not say so. TestSoak has the cameras that are tampered with.

func (r *running) health(t *testing.T) (report site.Report, code int) {
	t.Helper()
	response, err := http.Get(r.console() + "/health")
	must(t, err)
	must(t, json.NewDecoder(response.Body).Decode(&report))
	must(t, response.Body.Close())
	return report, response.StatusCode
}

func (r *running) awaitLog(t *testing.T, text string) {
	t.Helper()
	eventually(t, func() bool { return strings.Contains(r.log.String(), text) }, func() string { return text + " in " + r.log.String() })
}

func TestAStreamThatLosesAFrameAfterItsOnlyKeyframeIsReportedAndRenewed(t *testing.T) {
	t.Parallel()
	video := filepath.Join(t.TempDir(), "one-key.mp4")
	must(t, testcam.Make(video, "-f lavfi -i testsrc2=s=320x180:r=15:d=120 -preset ultrafast -pix_fmt yuv420p -g 9999 -sc_threshold 0"))
	var lost atomic.Bool
	loseOnce := func(frame int, _ *rtp.Header) bool { return frame != 45 || lost.Swap(true) }
	camera := serve(t, video, testcam.Options{Faults: testcam.Faults{Alter: loseOnce}})
	cmd := startLive(t, "--nats", broker(t), "--action", red, "hall="+camera.URL(0))

	cmd.awaitLog(t, `"camera degraded" camera=hall reason=stalled`)
	before, code := cmd.health(t)
	if code != http.StatusServiceUnavailable {
		t.Errorf("%d: %+v", code, before)
	}
	cmd.awaitLog(t, `"camera offline" camera=hall reason=stalled`)
	eventually(t, func() bool {
		after, code := cmd.health(t)
		return code == http.StatusOK && after.Cameras["hall"].Clips > before.Cameras["hall"].Clips
	}, cmd.log.String)
}

func TestOutputThatNobodyReadsStopsNothing(t *testing.T) {
	t.Parallel()
	server := broker(t)
	updates := subscribe[event.Event](t, server, "tubelet.event.*.*.update")
	ends := subscribe[event.Event](t, server, "tubelet.event.*.*.end")
	cmd := startLive(t, "--json", "--nats", server, "--action", red, "--loop", colours(t, 0, 2, 2))
	resumeOutput, resumeLog := stopReading(t, cmd, 1), stopReading(t, cmd, 2)
	eventually(t, func() bool {
		report, _ := cmd.health(t)
		return report.Sinks["stdout"].Waiting > 2
	}, cmd.log.String)
	updates()

	must(t, cmd.Process.Signal(os.Interrupt))
	if e := ends(); e.Reason != event.ReasonShutdown {
		t.Errorf("%+v", e)
	}
	eventually(t, func() bool { return residentMB(cmd.Process.Pid) == 0 }, func() string { return "the program's end" })
	resumeOutput()
	resumeLog()
	must(t, cmd.Wait())
}

func TestNoReloadLosesAMessageOnAFullDisk(t *testing.T) {
	t.Parallel()
	address := freeAddress(t)
	text := fmt.Sprintf("cameras: {hall: {url: %q, loop: true}}\nactions: {red: {describe: %s, cooldown: 0s}}\n", colours(t, 0, 2, 5), red)
	config := write(t, "site.yaml", text+fmt.Sprintf("nats: {listen: %q}", address))
	cmd := startLive(t, "--json", "--config", config)
	free := fillDisk(t, cmd)
	for i, change := range []string{"nats: {listen: %q}\nevidence: {max_bytes: 2MiB}", "nats: {listen: %q, max_age: 2d}"} {
		eventually(t, func() bool { return len(withoutUpdates(cmd.events())) > 2*i }, cmd.log.String)
		must(t, os.WriteFile(config, fmt.Appendf([]byte(text), change, address), 0o600))
		eventually(t, func() bool { return strings.Count(cmd.log.String(), "the configuration has changed") > i }, cmd.log.String)
	}
	printed := cmd.events()
	free()
	eventually(t, func() bool {
		report, _ := cmd.health(t)
		return report.Outbox == 0 && report.NATS == ""
	}, cmd.log.String)
	stored := lines[event.Event](t, "events", "--replay", "--nats", address)
	if len(stored) < len(printed) || !slices.Equal(stored[:len(printed)], printed) {
		t.Errorf("printed %+v\nstored %+v", printed, stored)
	}
}

func TestAReloadKeepsTheFallAndTellsWhatItDrops(t *testing.T) {
	t.Parallel()
	hook, inbox := newInbox(t)
	var pings atomic.Int64
	monitor := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { pings.Add(1) }))
	defer monitor.Close()
	camera := serve(t, room(t, sensorNoise), testcam.Options{})
	yard := newCable(t, addressOf(camera))
	yard.set(true, false)
	hall := fmt.Sprintf("ping: {url: %q, interval: 1s}\ncameras:\n  hall: {url: %q}\n", monitor.URL, camera.URL(0))
	cameras := hall + fmt.Sprintf("  yard: {url: 'rtsp://%s/cam0'}\n", yard.Addr())
	config := write(t, "site.yaml", cameras+fmt.Sprintf("notify: [{url: %q, outage: 1s, cameras: [yard]}]", hook))
	cmd := startLive(t, "--config", config, "--nats", broker(t))

	inbox.await(t, notify.Outage, "yard")
	must(t, os.WriteFile(config, fmt.Appendf([]byte(cameras), "notify: [{url: %q, outage: 2s, cameras: [yard], token: a}]\nactions: {waving: }", hook), 0o600))
	cmd.awaitLog(t, `added="waving on hall, yard" dropped="the model's labels on hall, yard"`)
	if pings.Load() > 0 {
		t.Error("it pinged with a camera down")
	}
	yard.set(false, false)
	inbox.await(t, notify.Recovery, "yard")
	eventually(t, func() bool { return pings.Load() > 1 }, cmd.log.String)
	state := func() string { return string(get(t, cmd.console()+"/api/state?sight=hall")) }
	eventually(t, func() bool { return strings.Contains(state(), `{"action":"fall","score"`) }, state)

	must(t, os.WriteFile(config, []byte(hall), 0o600)) // as if the rest were still to be written
	cmd.awaitLog(t, `camera yard; waving on hall; notify 1"`)
	inbox.await(t, notify.Change, "")
	if outages := inbox.of(notify.Outage, "yard"); len(outages) != 1 {
		t.Errorf("%+v", outages)
	}
}

func TestClipsBeginBeforeTheActionAfterItsDurationIsRaised(t *testing.T) {
	t.Parallel()
	camera := serve(t, colours(t, 7, 25, 25), testcam.Options{})
	text := fmt.Sprintf("cameras: {hall: {url: %q, ignore_tamper: [covered, frozen]}}\nactions:\n  red:\n    describe: %s\n    cooldown: 0s\n", camera.URL(0), red)
	config := write(t, "site.yaml", text)
	cmd := startLive(t, "--json", "--config", config, "--nats", broker(t))
	cmd.awaitLog(t, "camera online")
	must(t, os.WriteFile(config, []byte(text+"    min_duration: 12s\n"), 0o600))
	eventually(t, func() bool { return len(cmd.events()) > 1 }, cmd.log.String)

	pixel, err := exec.Command("ffmpeg", "-v", "error", "-i", cmd.events()[0].Clip, "-frames:v", "1", "-s", "2x2", "-pix_fmt", "rgb24", "-f", "rawvideo", "-").Output()
	if err != nil || pixel[0] > pixel[1]+20 || strings.Count(cmd.log.String(), "camera online") != 1 {
		t.Errorf("the clip begins with %v, %v: %s", pixel, err, &cmd.log)
	}
}

func TestAHangUpEndsTheDemoInGoodOrderButNotUnderNohup(t *testing.T) {
	t.Parallel()
	video, temporary := colours(t, 0, 2, 2), t.TempDir()
	demo := command(t, "demo", video, "--json", "--no-open", "--action", red)
	demo.Env = append(demo.Env, "TMPDIR="+temporary)
	kept := command(t, "demo", video, "--json", "--no-open", "--action", red)
	kept.Path, kept.Args = "/usr/bin/nohup", append([]string{"nohup"}, kept.Args...)
	cmd, underNohup := start(t, demo), start(t, kept)
	must(t, underNohup.Process.Signal(syscall.SIGHUP))
	eventually(t, func() bool { return len(cmd.events()) > 0 && len(underNohup.events()) > 0 }, cmd.log.String)
	underNohup.stop(t)

	must(t, cmd.Process.Signal(syscall.SIGHUP))
	must(t, cmd.Wait())
	left, _ := os.ReadDir(temporary)
	if story := cmd.story(); len(left) > 0 || !slices.Contains(story, "demo "+red+" end shutdown") {
		t.Errorf("it left %v, and said %q", left, story)
	}
}

func TestAClusterWithNoConfigurationSaysThatItWatchesNothing(t *testing.T) {
	t.Parallel()
	cmd := startLive(t, "--nats", broker(t), "--cluster", "site")
	eventually(t, func() bool {
		report, code := cmd.health(t)
		return code == http.StatusServiceUnavailable && strings.Contains(report.Cluster, "no configuration")
	}, cmd.log.String)
}
