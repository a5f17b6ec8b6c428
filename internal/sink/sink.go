// Package sink takes what the cameras find to everywhere that it goes. Each of those is behind a bounded
// queue, so a camera waits for none, and one that hangs costs only its own messages.
package sink

import (
	"context"
	"log/slog"
	"time"

	"tubelet/event"
	"tubelet/internal/evidence"
	"tubelet/internal/notify"
	"tubelet/internal/queue"
	"tubelet/publish"
	"tubelet/video"
)

const (
	// queueSize is as many messages as the outbox holds.
	queueSize = publish.DefaultOutboxSize
	// printQueueSize is less, as printing is the least that can be lost.
	printQueueSize = 1000
	// closeGrace is how long a stop waits for what is still to be delivered.
	closeGrace = 4 * time.Second
	// hung is how long the disk may take over one message before that is a fault.
	hung = 10 * time.Second
)

// Options names the sinks that are not built in.
type Options struct {
	Log *slog.Logger
	// Print, if set, gets each event once it is in the outbox.
	Print func(event.Event)
	// Listeners get each event, by a name for /health.
	Listeners map[string]func(event.Event)
}

// Sinks is all of them. Its methods may be called from any goroutine, and only Flush, Reopen and Close wait.
type Sinks struct {
	NATS     *NATS
	Evidence *Evidence
	Alarms   *notify.Notifier

	intake    *queue.Queue[message]
	print     *queue.Queue[event.Event]
	listeners map[string]*queue.Queue[event.Event]
}

// message is an event or a status. They share their queues, so that the stream has them in order.
type message struct {
	status *event.Status

	event    event.Event
	preview  *Preview
	frame    *video.Frame
	recorder *evidence.Recorder // nil for a file
}

// An update is worth less than any other message, as the next one says the same.
func isUpdate(e event.Event) bool { return e.Type == event.Update }
func (m message) isUpdate() bool  { return isUpdate(m.event) }

// New takes a publisher over. The sinks must be closed.
func New(publisher *publish.Publisher, o Options) *Sinks {
	s := &Sinks{Evidence: newEvidence(o.Log), Alarms: notify.New(o.Log), listeners: map[string]*queue.Queue[event.Event]{}}
	if o.Print == nil {
		o.Print = func(event.Event) {}
	}
	s.print = newListener("stdout", printQueueSize, o.Print, o.Log)
	for name, listen := range o.Listeners {
		s.listeners[name] = newListener(name, queueSize, listen, o.Log)
	}
	s.NATS = newNATS(publisher, s.print.Push, o.Log)
	s.intake = queue.New(queue.Options[message]{Size: queueSize, Expendable: message.isUpdate, Deliver: s.dispatch, OnDone: warnOfShedding[message]("intake", o.Log)})
	return s
}

func (s *Sinks) dispatch(_ context.Context, m message) error {
	if m.status != nil {
		s.NATS.queue.Push(m)
		return nil
	}
	e := s.Evidence.link(m)
	s.Alarms.Event(e)
	s.NATS.queue.Push(message{event: e})
	m.preview.setEvent(e)
	for _, listener := range s.listeners {
		listener.Push(e)
	}
	return nil
}

// Status publishes a camera's.
func (s *Sinks) Status(status event.Status) { s.intake.Push(message{status: &status}) }

// Stats has each queue's, by name.
func (s *Sinks) Stats() map[string]queue.Stats {
	stats := map[string]queue.Stats{"intake": s.intake.Stats(), "nats": s.NATS.queue.Stats(), "evidence": s.Evidence.queue.Stats(), "stdout": s.print.Stats()}
	for name, listener := range s.listeners {
		stats[name] = listener.Stats()
	}
	return stats
}

// DiskFault says what is wrong with the data folder, and since when if that is known.
func (s *Sinks) DiskFault() (fault string, since time.Time) {
	if busy := max(s.NATS.queue.Stats().Busy, s.Evidence.queue.Stats().Busy); busy > hung {
		return "a write does not finish; check the disk", time.Now().Add(-busy)
	}
	if err := s.NATS.Publisher().Health().Disk; err != nil {
		return err.Error(), since
	}
	return "", since
}

// Flush waits until all messages so far have been printed, or ctx ends.
func (s *Sinks) Flush(ctx context.Context) {
	s.flushToOutbox(ctx)
	s.print.Flush(ctx)
}

func (s *Sinks) flushToOutbox(ctx context.Context) {
	s.intake.Flush(ctx)
	s.NATS.queue.Flush(ctx)
}

// Reopen moves to another server or data folder, and loses no message by it. If that fails, the old ones stay.
func (s *Sinks) Reopen(ctx context.Context, o publish.Options) error {
	flushing, cancel := context.WithTimeout(ctx, closeGrace)
	defer cancel()
	s.flushToOutbox(flushing)
	return s.NATS.reopen(ctx, o)
}

// Close delivers what it can in a few seconds. Its error says what has not reached NATS.
func (s *Sinks) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), closeGrace)
	defer cancel()
	s.intake.Close(ctx)
	err := s.NATS.close(ctx)
	s.Alarms.Close(ctx)
	s.Evidence.close(ctx)
	for _, listener := range s.listeners {
		listener.Close(ctx)
	}
	s.print.Close(ctx)
	return err
}
