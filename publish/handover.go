package publish

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// lookBack is how many of a camera's newest events are searched for open ones.
	lookBack = 1000
	// skew is how far the clocks of a worker and a server are taken to differ at most.
	skew = time.Hour
)

// EndLeftOpen ends, with [ReasonHandover], the events of a camera that another process left open.
// Once it has found them, it asks whether the camera is still this one's.
func (p *Publisher) EndLeftOpen(ctx context.Context, camera string, own func() bool) error {
	subject, err := Filter{Camera: camera}.subject(p.options.Prefix)
	if err != nil {
		return err
	}
	subject = strings.TrimSuffix(subject, "*")
	return p.withStream(ctx, func(stream jetstream.Stream) error {
		page, err := history(ctx, stream, subject, Query{Limit: lookBack})
		for _, last := range page.Events {
			if err != nil || last.Type == End {
				continue
			}
			var updates []Stored
			updates, err = scan(ctx, stream, last.Position, math.MaxUint64, subject+string(Update))
			for _, u := range updates {
				if u.ID == last.ID {
					last = u
				}
			}
			if m, malformed := eventMessage(last.Event); err == nil && malformed == nil && own() {
				err = p.ask(request{message: m, foreign: true})
			}
		}
		return err
	})
}

// endedElsewhere reports whether the stream has the end of the held entry's event, and the sequence of
// the last end of its camera and action.
func (c *courier) endedElsewhere() (ended bool, last uint64, err error) {
	ctx, stream, id := c.link.ctx, c.link.stream, c.held.EventID
	subject := c.options.Prefix + "." + c.held.Subject[:strings.LastIndex(c.held.Subject, ".")+1] + string(End)
	request, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	m, err := stream.GetLastMsgForSubject(request, subject)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return false, 0, nil
	} else if err != nil {
		return false, 0, err
	}
	floor, known := c.starts[id]
	if !known {
		var e Event
		if err := json.Unmarshal(c.held.Payload, &e); err != nil {
			return false, 0, err
		}
		if floor, err = sequenceAt(ctx, stream, e.StartedAt.Add(-skew)); err != nil {
			return false, 0, err
		}
		floor--
	}
	if m.Sequence <= floor {
		return false, m.Sequence, nil
	}
	at, err := find(ctx, stream, subject, id+"."+string(End), floor)
	if c.starts[id] = m.Sequence; at > 0 || err != nil {
		c.starts[id] = floor
	}
	return at > 0, m.Sequence, err
}
