//go:build unix

package examples_test

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"tubelet/event"
	"tubelet/publish"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scripts/test puts the nats command and a Python with nats-py in .tools.
func TestEachSubscriberCatchesUpAndRepeatsNothing(t *testing.T) {
	tools, err := filepath.Abs("../.tools")
	must(t, err)
	built := filepath.Join(t.TempDir(), "subscriber")
	must(t, exec.Command("go", "build", "-o", built, "./subscriber").Run())
	for name, args := range map[string][]string{"go": {built}, "python": {tools + "/python/bin/python", "subscriber.py"}, "shell": {"./subscriber.sh"}} {
		t.Run(name, func(t *testing.T) {
			p, err := publish.Open(t.Context(), publish.Options{Dir: t.TempDir(), Listen: "127.0.0.1:0"})
			must(t, err)
			defer p.Close(t.Context()) //nolint:errcheck // the test is over
			raise := func(action string) {
				must(t, p.Event(event.Event{ID: event.NewID(), Type: event.Start, Camera: "hall", Action: action}))
			}
			for _, round := range [][2]string{{"early", "live"}, {"missed", "again"}} {
				raise(round[0])
				ctx, stop := context.WithTimeout(t.Context(), time.Minute)
				cmd := exec.CommandContext(ctx, args[0], args[1:]...)
				cmd.Env, cmd.Stderr = append(os.Environ(), "NATS_URL="+p.URL(), "PATH="+tools+":"+os.Getenv("PATH"), "XDG_CONFIG_HOME="+t.TempDir()), os.Stderr
				cmd.SysProcAttr, cmd.Cancel = &syscall.SysProcAttr{Setpgid: true}, func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
				out, err := cmd.StdoutPipe()
				must(t, err)
				must(t, cmd.Start())
				lines := bufio.NewScanner(out)
				for i, want := range round {
					if !lines.Scan() || !strings.Contains(lines.Text(), want) {
						t.Fatalf("got %q, want %s", lines.Text(), want)
					} else if i == 0 {
						raise(round[1])
					}
				}
				awaitAcks(t, p.URL(), name+"-example")
				stop()
				_ = cmd.Wait() // it was killed
			}
		})
	}
}

func awaitAcks(t *testing.T, url, consumer string) {
	nc, err := nats.Connect(url)
	must(t, err)
	defer nc.Close()
	js, err := nc.JetStream()
	must(t, err)
	for range 1000 {
		info, err := js.ConsumerInfo("TUBELET", consumer)
		if must(t, err); info.NumAckPending == 0 {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatal("it does not acknowledge")
}
