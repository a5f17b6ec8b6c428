package publish

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Query asks for a page of stored events, newest first.
type Query struct {
	// Camera and Action are names or their slugs. Default: all.
	Camera, Action string
	// Since and Until bound when the stream stored them. Default: no bound.
	Since, Until time.Time
	// Before is the Next of the page before. Default: the first page.
	Before uint64
	Limit  int
}

// Stored is an event's end or, if it has none, its start.
type Stored struct {
	// Position is that message's sequence in the stream.
	Position uint64 `json:"position"`
	Event
}

// Page is some stored events. Only the first has those that are open.
type Page struct {
	Events []Stored
	// Next is 0 on the last page.
	Next uint64
}

// withStream lends the stream over a connection of its own.
func (p *Publisher) withStream(ctx context.Context, use func(jetstream.Stream) error) error {
	js, stream, err := openStream(ctx, p.options, Filter{StopAtEnd: true})
	if err != nil {
		return err
	}
	defer js.Conn().Close()
	if err := use(stream); err != nil {
		return explain(p.options, js.Conn(), err)
	}
	return nil
}

// History reads the stream backwards, in steps that grow, and only as far as it takes to fill the page.
func (p *Publisher) History(ctx context.Context, q Query) (page Page, err error) {
	subject, err := Filter{Camera: q.Camera, Action: q.Action}.subject(p.options.Prefix)
	if err != nil {
		return page, err
	}
	err = p.withStream(ctx, func(stream jetstream.Stream) (err error) {
		page, err = history(ctx, stream, subject[:len(subject)-1], q)
		return err
	})
	return page, err
}

// history takes a subject that lacks only the type.
func history(ctx context.Context, stream jetstream.Stream, subject string, q Query) (page Page, err error) {
	state := stream.CachedInfo().State
	floor, end := max(state.FirstSeq, 1), state.LastSeq+1
	if !q.Since.IsZero() {
		floor, err = sequenceAt(ctx, stream, q.Since)
	}
	if !q.Until.IsZero() && err == nil {
		end, err = sequenceAt(ctx, stream, q.Until)
	}
	end = min(end, cmp.Or(q.Before, end))
	ended, newest := map[string]bool{}, end > state.LastSeq
	for step := uint64(512); end > floor && err == nil; step = min(4*step, 1<<17) {
		from := end - min(step, end-floor)
		var found []Stored
		found, err = scan(ctx, stream, from, end, subject+string(Start), subject+string(End))
		for _, s := range slices.Backward(found) {
			if s.Type == End || newest && !ended[s.ID] {
				if page.Events, ended[s.ID] = append(page.Events, s), true; len(page.Events) == q.Limit {
					page.Next = s.Position
					return page, err
				}
			}
		}
		end = from
	}
	return page, err
}

// peek lends a consumer that the server forgets.
func peek(ctx context.Context, stream jetstream.Stream, config jetstream.ConsumerConfig, use func(jetstream.Consumer) error) error {
	config.AckPolicy, config.MemoryStorage, config.Replicas, config.InactiveThreshold = jetstream.AckNonePolicy, true, 1, 2*timeout
	request, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	consumer, err := stream.CreateConsumer(request, config)
	if err != nil {
		return err
	}
	defer stream.DeleteConsumer(request, consumer.CachedInfo().Name) //nolint:errcheck // it expires anyway
	return use(consumer)
}

// sequenceAt is that of the first message stored at or after a time.
func sequenceAt(ctx context.Context, stream jetstream.Stream, t time.Time) (sequence uint64, err error) {
	err = peek(ctx, stream, jetstream.ConsumerConfig{DeliverPolicy: jetstream.DeliverByStartTimePolicy, OptStartTime: &t}, func(c jetstream.Consumer) error {
		sequence = c.CachedInfo().Delivered.Stream + 1
		return nil
	})
	return sequence, err
}

// scan returns the events on some subjects from one sequence up to another.
func scan(ctx context.Context, stream jetstream.Stream, from, end uint64, subjects ...string) (found []Stored, err error) {
	config := jetstream.ConsumerConfig{DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: from, FilterSubjects: subjects}
	err = peek(ctx, stream, config, func(c jetstream.Consumer) error {
		for left := c.CachedInfo().NumPending; left > 0; {
			batch, err := c.Fetch(int(min(left, 512)), jetstream.FetchMaxWait(timeout))
			if err != nil {
				return err
			}
			before := left
			for m := range batch.Messages() {
				meta, err := m.Metadata()
				if err != nil || meta.Sequence.Stream >= end {
					return err
				}
				left = min(left-1, meta.NumPending)
				if s := (Stored{Position: meta.Sequence.Stream}); json.Unmarshal(m.Data(), &s.Event) == nil && s.ID != "" {
					found = append(found, s)
				}
			}
			if left == before {
				return cmp.Or(batch.Error(), context.DeadlineExceeded)
			}
		}
		return nil
	})
	return found, err
}

// Lookup returns the event at a position in the stream.
func (p *Publisher) Lookup(ctx context.Context, position uint64) (e Event, err error) {
	err = p.withStream(ctx, func(stream jetstream.Stream) error {
		m, err := stream.GetMsg(ctx, position)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		} else if err == nil {
			_ = json.Unmarshal(m.Data, &e) // judged by its ID
		}
		return err
	})
	if err == nil && e.ID == "" {
		err = errors.New("the stream has no event at that position")
	}
	return e, err
}
