// Package notify posts the starts of events, and outages that last, to webhooks and ntfy.
package notify

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"tubelet/event"

	"github.com/cenkalti/backoff/v5"
)

const (
	// patience is how long a notice is tried for.
	patience = 24 * time.Hour
	// maxQueued is how many notices wait for a target. Beyond that the oldest goes.
	maxQueued = 1000
)

// Notice is what a webhook is sent.
type Notice struct {
	// Type is start, outage or recovery.
	Type string `json:"type"`
	// Text says it for people.
	Text string    `json:"text"`
	At   time.Time `json:"at"`
	// Camera is absent in an outage of NATS or the disk.
	Camera string       `json:"camera,omitempty"`
	Event  *event.Event `json:"event,omitempty"`
}

// Started is the notice of an event's start.
func Started(e event.Event) Notice {
	text := fmt.Sprintf("%s on %s at %s", e.Action, e.Camera, e.StartedAt.Local().Format(time.DateTime))
	return Notice{Type: "start", Text: text, At: e.At, Camera: e.Camera, Event: &e}
}

// Notifier queues notices for each target, so that a slow one holds up nothing else.
type Notifier struct {
	targets []Target
	dir     string
	log     *slog.Logger
	stop    context.CancelFunc
	senders sync.WaitGroup
	outages map[outageKey]outage

	mu     sync.Mutex
	queues []chan pending
}

// New starts a notifier, which must be closed. Notices wait in dir, unless it is empty.
func New(targets []Target, dir string, log *slog.Logger) *Notifier {
	ctx, stop := context.WithCancel(context.Background())
	n := &Notifier{targets: targets, dir: dir, log: log, stop: stop}
	for i, t := range targets {
		queue := make(chan pending, maxQueued)
		n.queues = append(n.queues, queue)
		n.senders.Go(func() { send(ctx, t, queue, log.With("notify", i+1)) })
	}
	n.resume()
	return n
}

func send(ctx context.Context, t Target, queue <-chan pending, log *slog.Logger) {
	for notice := range queue {
		warned := false
		_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, t.Post(ctx, notice.Notice) },
			backoff.WithBackOff(&backoff.ExponentialBackOff{InitialInterval: time.Second / 2, Multiplier: 2, MaxInterval: 30 * time.Second, RandomizationFactor: 0.3}),
			backoff.WithMaxElapsedTime(patience),
			backoff.WithNotify(func(err error, _ time.Duration) {
				if !warned {
					warned = true
					log.Warn("cannot notify; trying again", "error", err)
				}
			}))
		if err != nil && ctx.Err() != nil && notice.file != "" {
			continue // the next start sends it
		}
		if notice.forget(); err != nil {
			log.Error("a notice was not delivered", "text", notice.Text, "error", err)
		}
	}
}

// Event posts an event's start to the targets that want it.
func (n *Notifier) Event(e event.Event) {
	for i, t := range n.targets {
		if e.Type == event.Start && lists(t.Actions, e.Action) {
			n.queue(i, Started(e))
		}
	}
}

func lists(names []string, name string) bool { return len(names) == 0 || slices.Contains(names, name) }

func (n *Notifier) queue(target int, notice Notice) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.queues == nil || notice.Camera != "" && !lists(n.targets[target].Cameras, notice.Camera) {
		return
	}
	n.push(target, n.keep(target, notice))
}

func (n *Notifier) push(target int, notice pending) {
	for queue := n.queues[target]; ; {
		select {
		case queue <- notice:
			return
		default:
		}
		select {
		case old := <-queue:
			old.forget()
			n.log.Error("a notice was dropped, as too many wait", "notify", target+1, "text", old.Text)
		default:
		}
	}
}

// Close delivers what waits until ctx ends.
func (n *Notifier) Close(ctx context.Context) {
	n.mu.Lock()
	for _, queue := range n.queues {
		close(queue)
	}
	n.queues = nil
	n.mu.Unlock()
	defer n.stop()
	defer context.AfterFunc(ctx, n.stop)()
	n.senders.Wait()
}
