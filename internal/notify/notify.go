// Package notify posts the starts of events, outages that last, and what a changed configuration no longer
// watches, to webhooks and ntfy.
package notify

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"tubelet/event"
)

// The types of a Notice.
const (
	Start    = "start"
	Outage   = "outage"
	Recovery = "recovery"
	Change   = "change"
)

// Notice is what a webhook is sent.
type Notice struct {
	Type string `json:"type"`
	// Text says it for people.
	Text string    `json:"text"`
	At   time.Time `json:"at"`
	// Camera is absent unless it is about one camera.
	Camera string       `json:"camera,omitempty"`
	Event  *event.Event `json:"event,omitempty"`
}

// Started is the notice of an event's start.
func Started(e event.Event) Notice {
	text := fmt.Sprintf("%s on %s at %s", e.Action, e.Camera, e.StartedAt.Local().Format(time.DateTime))
	return Notice{Type: Start, Text: text, At: e.At, Camera: e.Camera, Event: &e}
}

// Notifier has a queue for each target, so that a slow one holds up nothing else. Only Close waits, for the
// network or the disk.
type Notifier struct {
	log   *slog.Logger
	spool *spool

	mu       sync.Mutex
	dir      string
	coverage Coverage
	// senders also has those of targets that have gone, until they are owed nothing.
	senders map[string]*sender // by key
}

// New starts a notifier with no targets, which must be closed.
func New(log *slog.Logger) *Notifier {
	return &Notifier{log: log, spool: newSpool(), senders: map[string]*sender{}}
}

// Settings is what may change while a notifier runs.
type Settings struct {
	Targets  []Target
	Coverage Coverage
	// Dir is where notices wait, and may be empty. What an earlier process left there is sent.
	Dir string
	// Quiet leaves it to another process to tell the targets what they have lost.
	Quiet bool
}

// Configure takes new settings. A target that keeps its URL keeps its notices and outages.
func (n *Notifier) Configure(s Settings) {
	n.mu.Lock()
	defer n.mu.Unlock()
	before := map[*sender]Target{}
	for _, sender := range n.senders {
		if sender.place > 0 {
			before[sender] = sender.target()
		}
		sender.place = 0
	}
	var newcomers []*sender // to the folder
	for i, key := range keys(s.Targets) {
		known := n.senders[key] != nil
		if !known {
			n.senders[key] = newSender(key, n.spool)
		}
		n.senders[key].configure(s.Targets[i], i+1, n.log)
		if !known || s.Dir != n.dir {
			newcomers = append(newcomers, n.senders[key])
		}
	}
	n.dir = s.Dir
	if len(newcomers) > 0 {
		n.resume(newcomers)
	}
	for sender, old := range before {
		text := goneText
		if sender.place > 0 {
			text = lossText(n.coverage.of(old), s.Coverage.of(sender.target()))
		}
		if text != "" && !s.Quiet {
			sender.send(Notice{Type: Change, Text: text, At: time.Now().UTC()}, n.dir)
		}
	}
	n.coverage = s.Coverage
}

// keys tells targets apart by their URLs, and those that share one by their order.
func keys(targets []Target) (all []string) {
	for _, t := range targets {
		key := t.URL
		for slices.Contains(all, key) {
			key += "\n"
		}
		all = append(all, key)
	}
	return all
}

// resume queues what an earlier process left for some senders, oldest first.
func (n *Notifier) resume(senders []*sender) {
	for _, p := range readSpool(n.dir) {
		if time.Since(p.At) > retryFor {
			n.log.Error("a notice was not delivered", "text", p.Text)
			n.spool.remove(p)
			continue
		}
		for _, sender := range senders {
			if p.isFor(sender.key) {
				sender.queue.Push(p)
			}
		}
	}
}

// Event posts an event's start to the targets that want it.
func (n *Notifier) Event(e event.Event) {
	if e.Type != event.Start {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, sender := range n.senders {
		t := sender.target()
		if sender.place > 0 && t.WantsCamera(e.Camera) && t.WantsAction(e.Action) {
			sender.send(Started(e), n.dir)
		}
	}
}

// Faults says what is wrong with each target, in their order. A text is empty if its last notice arrived.
func (n *Notifier) Faults() (faults []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, sender := range n.senders {
		for len(faults) < sender.place {
			faults = append(faults, "")
		}
		if sender.place > 0 {
			faults[sender.place-1] = sender.fault()
		}
	}
	return faults
}

// Close delivers what waits until ctx ends. The rest stays in the folder, for the next start.
func (n *Notifier) Close(ctx context.Context) {
	n.mu.Lock()
	senders := slices.Collect(maps.Values(n.senders))
	clear(n.senders)
	n.mu.Unlock()
	for _, sender := range senders {
		sender.close(ctx)
	}
	n.spool.close()
}
