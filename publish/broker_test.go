package publish_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"tubelet/publish"
)

// testTimeout only bounds a test that would otherwise hang.
const testTimeout = time.Minute

// anyPort keeps the embedded server off the default port.
const anyPort = "127.0.0.1:0"

// broker is an external server that keeps its port and store across restarts.
type broker struct {
	t       *testing.T
	options server.Options
	server  *server.Server
	url     string
}

func startBroker(t *testing.T, configure ...func(*server.Options)) *broker {
	b := &broker{t: t, options: server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, NoLog: true,
		JetStream: true, StoreDir: t.TempDir(), JetStreamMaxStore: 1 << 40, JetStreamMaxMemory: 1 << 30,
	}}
	for _, f := range configure {
		f(&b.options)
	}
	b.start()
	t.Cleanup(b.stop)
	return b
}

func (b *broker) start() {
	b.server = must(server.NewServer(b.options.Clone()))
	b.server.Start()
	if !b.server.ReadyForConnections(testTimeout) {
		b.t.Fatal("the test server did not start")
	}
	b.options.Port = b.server.Addr().(*net.TCPAddr).Port
	b.url = "nats://" + b.server.Addr().String()
}

func (b *broker) stop() {
	b.server.Shutdown()
	b.server.WaitForShutdown()
}

// client connects as a subscriber would.
func client(t *testing.T, url string) jetstream.JetStream {
	nc := must(nats.Connect(url))
	t.Cleanup(nc.Close)
	return must(jetstream.New(nc))
}

func createStream(t *testing.T, url string, config jetstream.StreamConfig) jetstream.Stream {
	return must(client(t, url).CreateStream(t.Context(), config))
}

// open returns a publisher that the end of the test closes without waiting.
func open(t *testing.T, o publish.Options) *publish.Publisher {
	t.Helper()
	if o.Logger == nil {
		o.Logger = slog.New(slog.DiscardHandler)
	}
	p, err := publish.Open(t.Context(), o)
	check(t, err)
	t.Cleanup(func() { _ = p.Close(t.Context()) })
	return p
}

func openError(t *testing.T, o publish.Options) error {
	p, err := publish.Open(t.Context(), o)
	if err == nil {
		_ = p.Close(expired())
	}
	return err
}

func finish(t *testing.T, p *publish.Publisher) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
	defer cancel()
	check(t, p.Close(ctx))
}

func expired() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

// event reads "a.start", "a.end" or "a.2", an update, as its message ID would be written.
func event(name string) publish.Event {
	id, step, _ := strings.Cut(name, ".")
	e := publish.Event{ID: id, Type: publish.EventType(step), Camera: "hall", Action: "fall", Score: 0.8, Peak: 0.9}
	if _, err := fmt.Sscan(step, &e.Seq); err == nil {
		e.Type = publish.Update
	}
	return e
}

func send(t *testing.T, p *publish.Publisher, names ...string) {
	t.Helper()
	for _, name := range names {
		check(t, p.Event(event(name)))
	}
}

func delivered(t *testing.T, p *publish.Publisher) {
	t.Helper()
	eventually(t, "the outbox is empty", func() bool { return p.Health().Waiting == 0 })
}

func replay(t *testing.T, o publish.Options, f publish.Filter) (events []publish.Event) {
	t.Helper()
	f.Replay, f.StopAtEnd = true, true
	check(t, publish.Follow(t.Context(), o, f, func(e publish.Event, _ []byte) error {
		events = append(events, e)
		return nil
	}))
	return events
}

// names is the inverse of event; an end with an unusual reason reads "a.end/restart".
func names(events ...publish.Event) (list []string) {
	for _, e := range events {
		switch {
		case e.Type == publish.Update:
			list = append(list, fmt.Sprint(e.ID, ".", e.Seq))
		case e.Type == publish.End && e.Reason != publish.ReasonEnded:
			list = append(list, e.ID+".end/"+string(e.Reason))
		default:
			list = append(list, e.ID+"."+string(e.Type))
		}
	}
	return list
}

func wantStored(t *testing.T, url string, want ...string) {
	t.Helper()
	if got := names(replay(t, publish.Options{URL: url}, publish.Filter{})...); !slices.Equal(got, want) {
		t.Fatalf("the stream holds %v, want %v", got, want)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
		t.Fatalf("got error %q, want one line with %q", fmt.Sprint(err), part)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(testTimeout); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// logBook collects a log.
type logBook struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *logBook) logger() *slog.Logger { return slog.New(slog.NewTextHandler(l, nil)) }

func (l *logBook) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logBook) count(part string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Count(l.text.String(), part)
}
