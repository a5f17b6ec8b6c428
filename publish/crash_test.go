//go:build linux || darwin

package publish_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"tubelet/publish"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv("PUBLISH_TEST_DIR"); dir != "" {
		obey(publish.Options{Dir: dir, URL: os.Getenv("PUBLISH_TEST_URL"), Listen: anyPort, Logger: slog.New(slog.DiscardHandler)})
		return
	}
	m.Run()
}

// obey is the child process. It answers each line of its input with one line.
func obey(o publish.Options) {
	var limit syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit)
	// fill makes every write to a file fail, as on a full disk.
	fill := func() error { return syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Max: limit.Max}) }
	if os.Getenv("PUBLISH_TEST_FULL") != "" {
		_ = fill()
	}
	p := must(publish.Open(context.Background(), o))
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		switch h := p.Health(); lines.Text() {
		case "url":
			fmt.Println(p.URL())
		case "health":
			fmt.Printf("waiting=%d disk=%t broker=%t\n", h.Waiting, h.Disk == nil, h.Broker == nil)
		case "fill":
			fmt.Println(fill())
		case "reopen":
			var err error
			o.MaxAge += time.Hour
			p, err = p.Reopen(context.Background(), o)
			fmt.Println(err)
		case "free":
			fmt.Println(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
		default:
			fmt.Println(p.Event(event(lines.Text())))
		}
	}
}

type child struct {
	t   *testing.T
	cmd *exec.Cmd
	in  io.Writer
	out *bufio.Scanner
}

func startChild(t *testing.T, o publish.Options, env ...string) *child {
	cmd := exec.Command(must(os.Executable()))
	cmd.Env = append(os.Environ(), "PUBLISH_TEST_DIR="+o.Dir, "PUBLISH_TEST_URL="+o.URL)
	cmd.Env = append(cmd.Env, env...)
	cmd.Stderr = t.Output()
	c := &child{t, cmd, must(cmd.StdinPipe()), bufio.NewScanner(must(cmd.StdoutPipe()))}
	check(t, cmd.Start())
	t.Cleanup(c.kill)
	return c
}

func (c *child) ask(line string) string {
	must(fmt.Fprintln(c.in, line))
	if !c.out.Scan() {
		c.t.Fatal("the child died")
	}
	return c.out.Text()
}

func (c *child) do(lines ...string) {
	c.t.Helper()
	for _, line := range lines {
		if answer := c.ask(line); answer != "<nil>" {
			c.t.Fatalf("%s: %s", line, answer)
		}
	}
}

func (c *child) await(health string) {
	c.t.Helper()
	eventually(c.t, health, func() bool { return strings.Contains(c.ask("health"), health) })
}

func (c *child) kill() {
	_ = c.cmd.Process.Kill()
	_ = c.cmd.Wait()
}

func TestSIGKILL(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"embedded", "external"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o, forget := publish.Options{Dir: t.TempDir(), Listen: anyPort}, func() {}
			if name == "external" {
				b := startBroker(t)
				o.URL, forget = b.url, forgetfulStream(t, b)
			}
			random := rand.New(rand.NewPCG(1, 2))
			var want []string
			for round := range 8 {
				c := startChild(t, o)
				for i := range random.IntN(6) {
					id := fmt.Sprint("r", round, "e", i)
					c.do(id+".start", id+".end")
					want = append(want, id+".start", id+".end")
				}
				id := fmt.Sprint("r", round)
				c.do(id+".start", id+".1")
				want = append(want, id+".start", id+".1", id+".end/restart")
				time.Sleep(time.Duration(random.IntN(1000)) * time.Microsecond)
				c.kill()
				forget()
			}
			p := open(t, o)
			delivered(t, p)
			wantStored(t, p.URL(), want...)
		})
	}
}

func TestFullDiskDoesNotStopDelivery(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	forget := forgetfulStream(t, b)
	o := publish.Options{Dir: t.TempDir(), URL: b.url}
	c := startChild(t, o)
	c.do("a.start", "fill", "a.end", "b.start")
	c.await("waiting=0 disk=false")
	wantStored(t, b.url, "a.start", "a.end", "b.start")

	c.do("free", "b.1")
	c.await("disk=true")
	c.kill()
	forget()
	finish(t, open(t, o))
	wantStored(t, b.url, "a.start", "a.end", "b.start", "b.1", "b.end/restart")
}

func TestEmbeddedServerOnAFullDisk(t *testing.T) {
	t.Parallel()
	c := startChild(t, publish.Options{Dir: t.TempDir()})
	c.do("a.start")
	c.await("waiting=0")
	nc := client(t, c.ask("url")).Conn()
	starts := must(nc.SubscribeSync("tubelet.event.*.*.start"))
	check(t, nc.Flush())

	c.do("fill", "a.end")
	for _, id := range []string{"b.start", "c.start"} {
		c.do(id)
		if got := must(starts.NextMsg(testTimeout)).Header.Get("Nats-Msg-Id"); got != id {
			t.Fatalf("a plain subscriber got %s, want %s", got, id)
		}
	}
	c.await("waiting=3 disk=false broker=false")
	c.do("free", "b.end")
	c.await("waiting=0 disk=true broker=true")
	wantStored(t, c.ask("url"), "a.start", "a.end", "b.start", "c.start", "b.end")
}

func TestReopeningOnAFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	c := startChild(t, publish.Options{Dir: t.TempDir()})
	c.do("a.start")
	c.await("waiting=0")
	c.do("fill", "a.end", "b.start", "reopen", "c.start", "c.end", "free")
	c.await("waiting=0 disk=true broker=true")
	wantStored(t, c.ask("url"), "a.start", "a.end", "b.start", "b.end/shutdown", "c.start", "c.end")
}

func TestReopeningCarriesMessagesToAnotherFolderAndServer(t *testing.T) {
	t.Parallel()
	gone, next := startBroker(t), startBroker(t)
	gone.server.Shutdown()
	p := open(t, publish.Options{Dir: t.TempDir(), URL: gone.url})
	send(t, p, "a.start", "a.end")
	p, err := p.Reopen(t.Context(), publish.Options{Dir: t.TempDir(), Listen: "0.0.0.0:0"})
	if err == nil || p.URL() != gone.url || p.Health().Waiting != 2 {
		t.Fatalf("bad options gave %v and %+v", err, p.Health())
	}
	p = must(p.Reopen(t.Context(), publish.Options{Dir: t.TempDir(), URL: next.url}))
	finish(t, p)
	wantStored(t, next.url, "a.start", "a.end")
}

func TestStartOnAFullDisk(t *testing.T) {
	t.Parallel()
	o := publish.Options{Dir: t.TempDir()}
	c := startChild(t, o)
	c.do("a.start")
	c.await("waiting=0")
	c.kill()

	c = startChild(t, o, "PUBLISH_TEST_FULL=1")
	c.do("b.start")
	c.await("disk=false broker=false")
	c.do("free")
	c.await("waiting=0 disk=true broker=true")
	wantStored(t, c.ask("url"), "a.start", "a.end/restart", "b.start")
}
