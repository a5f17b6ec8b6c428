package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"tubelet/event"
	"tubelet/infer/xclip"
	"tubelet/internal/testcam"
)

// asProgram makes the test binary behave as tubelet.
const asProgram = "TUBELET_TEST_AS_PROGRAM"

// red is words that the model sees in the red part of a video made by colours.
const red = "a bright red screen"

var modelDir string

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	var err error
	if modelDir, err = xclip.Repo.Fetch(context.Background(), os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func command(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), asProgram+"=1", "XDG_STATE_HOME="+t.TempDir())
	return cmd
}

type outcome struct {
	stdout, stderr string
	code           int
}

func finish(cmd *exec.Cmd) outcome {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	_ = cmd.Run() // the exit code says it
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// lines runs tubelet to a good end and reads its JSON.
func lines[T any](t *testing.T, args ...string) (values []T) {
	t.Helper()
	o := finish(command(t, append([]string{args[0], "--json"}, args[1:]...)...))
	if o.code != 0 {
		t.Fatalf("exit %d: %s", o.code, o.stderr)
	}
	for line := range strings.Lines(o.stdout) {
		var v T
		must(t, json.Unmarshal([]byte(line), &v))
		values = append(values, v)
	}
	return values
}

// transcript is a program's output so far.
type transcript struct {
	hold sync.RWMutex // while it is locked, nothing is read from the program
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.hold.RLock()
	defer t.hold.RUnlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

type running struct {
	*exec.Cmd
	out, log transcript
}

func eventually(t *testing.T, good func() bool, describe func() string) {
	t.Helper()
	for start := time.Now(); !good(); time.Sleep(25 * time.Millisecond) {
		if time.Since(start) > 3*time.Minute {
			t.Fatalf("gave up waiting: %s", describe())
		}
	}
}

// start returns once a run says where to subscribe.
func start(t *testing.T, cmd *exec.Cmd) *running {
	t.Helper()
	r := &running{Cmd: cmd}
	r.Stdout, r.Stderr = &r.out, &r.log
	must(t, r.Start())
	t.Cleanup(func() { _ = r.Wait() })
	eventually(t, func() bool {
		if strings.Contains(r.log.String(), "tubelet: ") {
			t.Fatalf("it did not start: %s", &r.log)
		}
		return strings.Contains(r.log.String(), "Subscribe to")
	}, r.log.String)
	return r
}

// startLive starts a run with live cameras.
func startLive(t *testing.T, args ...string) *running {
	t.Helper()
	return start(t, command(t, append([]string{"run", "--listen", "127.0.0.1:0"}, args...)...))
}

func (r *running) stop(t *testing.T) {
	t.Helper()
	if err := errors.Join(r.Process.Signal(os.Interrupt), r.Wait()); err != nil {
		t.Fatal(err, &r.log)
	}
}

// console is the address that was last announced.
func (r *running) console() string {
	log := r.log.String()
	return strings.Fields(log[strings.LastIndex(log, "console is at"):])[3]
}

// events are those printed so far, with --json.
func (r *running) events() (events []event.Event) {
	for line := range strings.Lines(r.out.String()) {
		if e := (event.Event{}); json.Unmarshal([]byte(line), &e) == nil {
			events = append(events, e)
		}
	}
	return events
}

// colours makes a video that is grey but for the seconds in which it is red.
func colours(t *testing.T, from, to, length int) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "colours.mp4")
	must(t, testcam.Make(path, fmt.Sprintf(
		"-f lavfi -i color=gray:s=320x180:r=15:d=%d,drawbox=c=red:t=fill:enable='between(t,%d,%d)' -pix_fmt yuv420p -g 15 -bf 0", length, from, to)))
	return path
}

// room makes 12 s of a still scene with a sensor's noise, as a sound camera gives, and then applies some filters.
func room(t *testing.T, filters string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "room.mp4")
	must(t, testcam.Make(path, "-f lavfi -i testsrc2=s=320x180:r=15:d=0.06,hue=s=0,gblur=sigma=0.7,noise=c0s=8,tpad=stop_mode=clone:stop=179,"+
		filters+" -preset veryfast -pix_fmt yuv420p -g 15 -sc_threshold 0 -bf 0"))
	return path
}

const (
	sensorNoise = "noise=c0s=3:c0f=t"
	redAtFirst  = "drawbox=c=red:t=fill:enable='lt(t,4)'," + sensorNoise
)

func serve(t *testing.T, video string, o testcam.Options) *testcam.Server {
	t.Helper()
	camera, err := testcam.Start(video, o)
	must(t, err)
	t.Cleanup(camera.Close)
	return camera
}

func mosquitto(t *testing.T, address string) {
	t.Helper()
	_, port, _ := net.SplitHostPort(address)
	broker := exec.CommandContext(t.Context(), "/usr/sbin/mosquitto", "-c", write(t, "mosquitto.conf", "listener "+port+" 127.0.0.1\nallow_anonymous true\n"))
	must(t, broker.Start())
	t.Cleanup(func() { _ = broker.Wait() })
}

func freeAddress(t *testing.T) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, l.Close())
	return l.Addr().String()
}

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
