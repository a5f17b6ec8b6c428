package sink

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"

	"tubelet/event"
	"tubelet/internal/queue"
	"tubelet/publish"
)

// ErrNoPublisher is wrapped by the error of Reopen if the old settings fail too.
var ErrNoPublisher = errors.New("events can no longer be published")

// NATS is the way to the outbox, which waits for the disk.
type NATS struct {
	publisher atomic.Pointer[publish.Publisher]
	queue     *queue.Queue[message]
	onStored  func(event.Event)
	log       *slog.Logger
}

func newNATS(p *publish.Publisher, onStored func(event.Event), log *slog.Logger) *NATS {
	n := &NATS{onStored: onStored, log: log}
	n.publisher.Store(p)
	n.queue = queue.New(queue.Options[message]{Size: queueSize, Expendable: message.isUpdate, Deliver: n.store, OnDone: warnOfShedding[message]("nats", log)})
	return n
}

// Publisher is the one in use.
func (n *NATS) Publisher() *publish.Publisher { return n.publisher.Load() }

func (n *NATS) store(_ context.Context, m message) (err error) {
	if m.status != nil {
		err = n.Publisher().Status(*m.status)
	} else {
		err = n.Publisher().Event(m.event)
	}
	switch {
	case errors.Is(err, publish.ErrClosed):
		return err // it is being reopened
	case err != nil:
		n.log.Error("a message was refused", "error", err)
	case m.status == nil:
		n.onStored(m.event)
	}
	return nil
}

func (n *NATS) reopen(ctx context.Context, o publish.Options) error {
	next, err := n.Publisher().Reopen(ctx, o)
	if next == nil {
		return fmt.Errorf("%w: %w", ErrNoPublisher, err)
	}
	n.publisher.Store(next)
	return err
}

func (n *NATS) close(ctx context.Context) error {
	n.queue.Close(ctx)
	// The publisher stops sending when ctx ends, and then needs a moment to write down what is left.
	saving, cancel := context.WithTimeout(context.Background(), 2*closeGrace)
	defer cancel()
	result := make(chan error, 1)
	if !within(saving, func() { result <- n.Publisher().Close(ctx) }) {
		return errors.New("the outbox could not be closed, as the disk does not answer")
	}
	return <-result
}
