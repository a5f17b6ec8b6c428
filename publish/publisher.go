package publish

import (
	"context"
	"errors"
	"sync/atomic"
)

// ErrClosed is returned by a [Publisher] once Close has been called.
var ErrClosed = errors.New("the publisher is closed")

// Publisher sends messages to NATS. Its methods are safe to call from many
// goroutines, and none but Close waits on the network.
type Publisher struct {
	options  Options // with the URL in use
	given    Options
	requests chan request
	fleeting chan<- message
	health   atomic.Pointer[Health]
	closing  chan context.Context
	done     chan struct{}

	// Set before done is closed.
	left     []message // undelivered
	closeErr error
}

type request struct {
	message message
	foreign bool // the end of an event that another process started
	reply   chan error
}

// Health is the state of delivery.
type Health struct {
	// Broker says why messages are not getting to the stream, and is nil when they are.
	Broker error
	// Disk says why the outbox is held in memory only, and is nil when it is not.
	Disk error
	// Waiting is the number of messages in the outbox.
	Waiting int
	Shed    Shed
}

// URL returns where to subscribe, without secrets. It is empty if there is no server.
func (p *Publisher) URL() string { return p.options.URL }

// Event queues e for the stream; with a data folder, e is on disk on return.
// It fails only for a malformed event, for one out of turn, such as a second
// end, and after Close. An outage or a full disk shows in the log and in
// [Publisher.Health]. An At left zero means now.
func (p *Publisher) Event(e Event) error { return p.store(eventMessage(e)) }

// Status queues s for the stream, in order with the events.
func (p *Publisher) Status(s Status) error { return p.store(statusMessage(s)) }

// Scores sends s to those who listen now. It is dropped if it is malformed, or
// if the server is away or slow.
func (p *Publisher) Scores(s Scores) { p.offer(scoresMessage(s)) }

// Heartbeat sends h on the same terms as [Publisher.Scores].
func (p *Publisher) Heartbeat(h Heartbeat) { p.offer(heartbeatMessage(h)) }

// Health returns the present state of delivery. It does not wait for the disk.
func (p *Publisher) Health() Health { return *p.health.Load() }

// Close ends the open events with [ReasonShutdown], delivers what is waiting
// until ctx ends, and stops the embedded server. Its error says what is left;
// with a data folder, the next [Open] sends that.
func (p *Publisher) Close(ctx context.Context) error {
	select {
	case p.closing <- ctx:
		<-p.done
	case <-p.done:
	}
	return p.closeErr
}

func (p *Publisher) store(m message, err error) error {
	if err != nil {
		return err
	}
	return p.ask(request{message: m})
}

func (p *Publisher) ask(r request) error {
	r.reply = make(chan error, 1)
	select {
	case p.requests <- r:
		return <-r.reply
	case <-p.done:
		return ErrClosed
	}
}

func (p *Publisher) offer(m message, err error) {
	if err == nil {
		select {
		case p.fleeting <- m:
		default:
		}
	}
}
