package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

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

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func command(t *testing.T, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, os.Args[0], args...)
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
		check(t, json.Unmarshal([]byte(line), &v))
		values = append(values, v)
	}
	return values
}

// startLive starts a run with live cameras, and returns once it says where to subscribe.
func startLive(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	cmd := command(t, append([]string{"run"}, args...)...)
	stderr, err := cmd.StderrPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	var said string
	for s := bufio.NewScanner(stderr); s.Scan(); said += s.Text() {
		if strings.HasPrefix(s.Text(), "Subscribe to") {
			go func() {
				for s.Scan() { // or the program would block on its log
				}
			}()
			return cmd
		}
	}
	t.Fatalf("it did not start: %s", said)
	return nil
}

// colours makes a video that is grey but for the seconds in which it is red.
func colours(t *testing.T, from, to, length int) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "colours.mp4")
	check(t, testcam.Make(path, fmt.Sprintf(
		"-f lavfi -i color=gray:s=320x180:r=15:d=%d,drawbox=c=red:t=fill:enable='between(t,%d,%d)' -pix_fmt yuv420p -g 15 -bf 0", length, from, to)))
	return path
}

func freeAddress(t *testing.T) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, l.Close())
	return l.Addr().String()
}

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
