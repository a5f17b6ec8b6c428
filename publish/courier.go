package publish

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	minRetry = 50 * time.Millisecond
	maxRetry = 2 * time.Second
)

// courier owns the connection, and carries one stored message at a time so
// that order holds across failures. It redials by itself: the client's own
// reconnection would replay its buffer behind the outbox's back.
type courier struct {
	options Options
	server  *embedded // nil if the server is external

	entries  chan entry   // the outbox's head; closed to finish
	acks     chan uint64  // the stream sequence of each entry
	fleeting chan message // scores and heartbeats
	copies   chan message // waiting entries, for the bypass
	faults   chan error   // why delivery stands still; nil when it moves

	link   *link
	bypass *nats.Conn // open while the embedded server cannot store
	held   *entry
	floor  uint64            // a stream sequence that lies before every entry still waiting
	starts map[string]uint64 // by event ID, a sequence that lies before its end; only if Shared
}

// link is one connection.
type link struct {
	js     jetstream.JetStream
	stream jetstream.Stream
	// ctx ends with the connection, so that no request waits on a dead one.
	ctx context.Context
}

func (c *courier) dial(ctx context.Context) error {
	if c.server != nil {
		err := c.server.revive()
		c.setBypass(ctx, errors.Is(err, errStoreFull))
		if err != nil {
			return err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	js, err := connect(ctx, c.options, nats.NoReconnect(), nats.ClosedHandler(func(*nats.Conn) { cancel() }))
	if err != nil {
		cancel()
		return err
	}
	stream, err := ensureStream(ctx, js, c.options, c.server != nil)
	if err != nil {
		defer js.Conn().Close()
		return c.explain(ctx, js, err)
	}
	if stream.CachedInfo().State.LastSeq < c.floor { // the stream was made anew
		c.floor = 0
	}
	c.link = &link{js, stream, ctx}
	return nil
}

func (c *courier) explain(link context.Context, js jetstream.JetStream, err error) error {
	if link.Err() != nil {
		err = nats.ErrConnectionClosed
	}
	return explain(c.options, js.Conn(), err)
}

// run delivers until entries is closed or ctx ends.
func (c *courier) run(ctx context.Context) {
	defer c.setBypass(ctx, false)
	for delay := minRetry; ctx.Err() == nil; delay = min(2*delay, maxRetry) {
		var err error
		if c.link == nil {
			err = c.dial(ctx)
		}
		if err == nil {
			var finished bool
			since := time.Now()
			finished, err = c.carry(ctx)
			c.link.js.Conn().Close()
			c.link = nil
			if finished {
				return
			}
			if time.Since(since) > maxRetry {
				delay = minRetry
			}
		}
		if err != nil {
			c.report(ctx, err)
		}
		if finished := c.pause(ctx, delay/2+rand.N(delay/2)); finished {
			return
		}
	}
}

// carry works until the link fails. A link that closes while idle is no fault
// yet: the next dial tells.
func (c *courier) carry(ctx context.Context) (finished bool, err error) {
	nc := c.link.js.Conn()
	for reported := false; ; reported = true {
		if c.held != nil {
			if err := c.deliver(); err != nil {
				return false, c.explain(c.link.ctx, c.link.js, err)
			}
		}
		if !reported {
			c.report(ctx, nil)
		}
		select {
		case e, ok := <-c.entries:
			if !ok {
				for range len(c.fleeting) {
					_ = nc.PublishMsg((<-c.fleeting).forNATS(c.options.Prefix))
				}
				return true, nil
			}
			c.held = &e
		case m := <-c.fleeting:
			_ = nc.PublishMsg(m.forNATS(c.options.Prefix)) // best effort
		case <-c.link.ctx.Done():
			return false, nil
		}
	}
}

// deliver puts the held entry in the stream, unless it is there: the server's
// duplicate window may have passed since the last try.
func (c *courier) deliver() (err error) {
	m := c.held.forNATS(c.options.Prefix)
	var seq uint64
	if c.held.maybeSent {
		if seq, err = find(c.link.ctx, c.link.stream, m.Subject, c.held.ID, c.floor); err != nil {
			return err
		}
	} else {
		c.floor = max(c.floor, c.link.stream.CachedInfo().State.LastSeq)
	}
	options := []jetstream.PublishOpt{jetstream.WithRetryAttempts(0)}
	if seq == 0 && c.options.Shared && (c.held.Kind == kindUpdate || c.held.Kind == kindEnd) {
		ended, last, err := c.endedElsewhere()
		if err != nil {
			return err
		} else if ended {
			seq = max(c.floor, 1)
		} else if c.held.Kind == kindEnd { // in case this process is paused here for longer than the duplicate window
			options = append(options, jetstream.WithExpectLastSequencePerSubject(last))
		}
	}
	if seq == 0 {
		c.held.maybeSent = true
		ctx, cancel := context.WithTimeout(c.link.ctx, timeout)
		defer cancel()
		ack, err := c.link.js.PublishMsg(ctx, m, options...)
		if err != nil {
			return err
		}
		seq = ack.Sequence
	}
	if c.held.Kind == kindStart && c.options.Shared {
		c.starts[c.held.EventID] = seq
	} else if c.held.Kind == kindEnd {
		delete(c.starts, c.held.EventID)
	}
	c.held, c.floor = nil, seq
	c.acks <- seq
	return nil
}

// pause waits. It keeps no scores or heartbeats, which would arrive stale.
func (c *courier) pause(ctx context.Context, d time.Duration) (finished bool) {
	for timer := time.After(d); ; {
		select {
		case e, ok := <-c.entries:
			if !ok {
				return true
			}
			c.held = &e
		case m := <-c.fleeting:
			c.sendPast(m)
		case m := <-c.copies:
			c.sendPast(m)
		case <-timer:
			return false
		case <-ctx.Done():
			return true
		}
	}
}

func (c *courier) report(ctx context.Context, fault error) {
	if ctx.Err() == nil {
		select {
		case c.faults <- fault:
		case <-ctx.Done():
		}
	}
}
