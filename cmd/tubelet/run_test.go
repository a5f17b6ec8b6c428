package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"tubelet/event"
	"tubelet/internal/bench"
	"tubelet/internal/testcam"
)

// subscribe returns a function that waits for the next message on a subject.
func subscribe[T any](t *testing.T, url, subject string) func() T {
	t.Helper()
	conn, err := nats.Connect(url)
	must(t, err)
	t.Cleanup(conn.Close)
	sub, err := conn.SubscribeSync(subject)
	must(t, err)
	must(t, conn.Flush())
	return func() (v T) {
		t.Helper()
		m, err := sub.NextMsg(time.Minute)
		must(t, err)
		must(t, json.Unmarshal(m.Data, &v))
		return v
	}
}

func broker(t *testing.T) string {
	t.Helper()
	s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: t.TempDir(), NoSigs: true})
	must(t, err)
	s.Start()
	t.Cleanup(s.Shutdown)
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("the server did not start")
	}
	return s.ClientURL()
}

func TestAClosedOutputStopsNoCamera(t *testing.T) {
	t.Parallel()
	server := broker(t)
	cmd := command(t, "run", "--loop", colours(t, 0, 2, 2), "--action", red, "--nats", server, "--listen", "off")
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	must(t, out.Close())
	defer cmd.Wait()         //nolint:errcheck // it is killed
	defer cmd.Process.Kill() //nolint:errcheck // it runs
	eventually(t, func() bool {
		return strings.Contains(finish(command(t, "events", "--replay", "--json", "--nats", server)).stdout, `"update"`)
	}, func() string { return "an update" })
}

func withoutUpdates(events []event.Event) []event.Event {
	return slices.DeleteFunc(events, func(e event.Event) bool { return e.Type == event.Update })
}

func TestAnRTSPCameraReachesAPlainSubscriber(t *testing.T) {
	t.Parallel()
	camera, err := testcam.Start(colours(t, 2, 6, 13), testcam.Options{Once: true})
	must(t, err)
	defer camera.Close()
	address := freeAddress(t)
	config := write(t, "site.yaml", fmt.Sprintf(`
cameras:
  Front door: {url: %q}
  dead: {url: "rtsp://%s/"}
actions:
  red alert: {describe: %s}
  cycling: {describe: riding a bike}
nats: {listen: %q}`, camera.URL(0), freeAddress(t), red, address))
	startLive(t, "--config", config)

	starts := subscribe[event.Event](t, address, "tubelet.event.front-door.red-alert.start")
	ends := subscribe[event.Event](t, address, "tubelet.event.front-door.red-alert.end")
	scores := subscribe[event.Scores](t, address, "tubelet.score.front-door")
	beats := subscribe[event.Heartbeat](t, address, "tubelet.worker.*.heartbeat")
	start, end := starts(), ends()
	if start.Camera != "Front door" || start.StartS != nil || end.ID != start.ID || end.Reason != event.ReasonEnded || !end.EndedAt.After(end.StartedAt) {
		t.Errorf("start %+v, end %+v", start, end)
	}
	if s := scores(); len(s.Top) != 2 {
		t.Errorf("scores %+v", s)
	}
	if b := beats(); b.Cameras["Front door"] != event.Online || b.Cameras["dead"] != event.Offline {
		t.Errorf("heartbeat %+v", b)
	}
	if stored := withoutUpdates(lines[event.Event](t, "events", "--replay", "--config", config)); !slices.Equal(stored, []event.Event{start, end}) {
		t.Errorf("replayed %+v", stored)
	}
}

func TestOpenEventsEndWithTheirCause(t *testing.T) {
	t.Parallel()
	video := colours(t, 0, 4, 4)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			camera, err := testcam.Start(video, testcam.Options{Once: true})
			must(t, err)
			defer camera.Close()
			url := broker(t)
			ends := subscribe[event.Event](t, url, "tubelet.event.*.*.end")
			loopStarts := subscribe[event.Event](t, url, "tubelet.event.loop.*.start")
			cmd := startLive(t, "--nats", url, "--action", red, "--loop", "loop="+video, "lost="+camera.URL(0))
			if e := ends(); e.Camera != "lost" || e.Reason != event.ReasonCameraLost {
				t.Errorf("%+v", e)
			}
			start := loopStarts()
			must(t, cmd.Process.Signal(signal))
			if e := ends(); e.ID != start.ID || e.Reason != event.ReasonShutdown {
				t.Errorf("%+v", e)
			}
			must(t, cmd.Wait())
		})
	}
}

func TestFilesArePrintedAndPublished(t *testing.T) {
	t.Parallel()
	url := broker(t)
	printed := lines[event.Event](t, "run", "--nats", url, "--model", modelDir, "--action", red, "--action", "riding a bike, fast",
		"middle="+colours(t, 4, 9, 15), "tail="+colours(t, 4, 9, 8), "never="+colours(t, 8, 9, 4))
	byTime := func(a, b event.Event) int { return strings.Compare(a.Camera+a.ID, b.Camera+b.ID) }
	stored := lines[event.Event](t, "events", "--replay", "--nats", url)
	slices.SortStableFunc(printed, byTime)
	slices.SortStableFunc(stored, byTime)
	if a, b := fmt.Sprint(len(printed), printed[0].ID), fmt.Sprint(len(stored), stored[0].ID); a != b {
		t.Errorf("printed %s, stored %s", a, b)
	}
	var got []string
	for _, e := range withoutUpdates(printed) {
		got = append(got, fmt.Sprint(e.Camera, " ", e.Type, " ", e.Reason))
		if math.Abs(*e.StartS-4) > 1 || e.Type == event.End && math.Abs(*e.EndS-8.5) > 1.5 {
			t.Errorf("%s is not at the red seconds: from %v", e.Camera, *e.StartS)
		}
	}
	if want := []string{"middle start ", "middle end ended", "tail start ", "tail end source_ended"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCameraSettingsApply(t *testing.T) {
	t.Parallel()
	config := write(t, "site.yaml", fmt.Sprintf(`
cameras:
  plain: {url: %[1]q}
  ignored: {url: %[1]q, ignore: [[0, 0, 1, 1]]}
  strict: {url: %[1]q, thresholds: {red: 1}}
  other: {url: %[1]q, actions: [archery, slow]}
actions:
  red: {describe: %[2]s}
  slow: {describe: %[2]s, min_duration: 10s}`, colours(t, 3, 7, 8), red))
	events := withoutUpdates(lines[event.Event](t, "run", "--config", config))
	if len(events) != 2 || events[0].Camera != "plain" || events[0].Action != "red" {
		t.Errorf("%+v", events)
	}
}

func TestALightingChangeIsNoEvent(t *testing.T) {
	t.Parallel()
	path := t.TempDir() + "/night.mp4"
	must(t, testcam.Make(path, "-f lavfi -i smptehdbars=s=320x180:r=10:d=12,noise=alls=8:allf=t,eq=brightness=-0.3:saturation=0:enable='between(t,4,8)' -pix_fmt yuv420p"))
	if events := lines[event.Event](t, "run", path); len(events) > 0 {
		t.Errorf("%+v", events)
	}
}

func TestBenchMeasuresATrial(t *testing.T) {
	t.Parallel()
	trials := lines[bench.Trial](t, "bench", "--cameras", "2", "--measure", "3s", "--height", "180")
	if len(trials) != 1 || trials[0].Cameras != 2 || trials[0].P95DelayMS == 0 || trials[0].Computed == 0 || trials[0].Computed > 0.7 {
		t.Errorf("%+v", trials)
	}
}
