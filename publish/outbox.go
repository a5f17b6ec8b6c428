package publish

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"
)

// maxOpen bounds the open events, whose messages are never shed.
const maxOpen = 10_000

// entry is a message in the queue.
type entry struct {
	message
	position uint64
	// maybeSent means that the stream may hold the message already.
	maybeSent bool
}

// outbox holds the messages that the stream has not acknowledged, oldest
// first, and the events that have not ended. Only the head is ever in flight.
type outbox struct {
	size     int
	queue    []*entry
	position uint64             // of the newest entry
	open     map[string]message // by event ID, the latest message
	shed     Shed
	journal  *journal
}

// add queues m, unless it would break the order start, update, end.
func (o *outbox) add(m message) error {
	latest, isOpen := o.open[m.EventID]
	switch {
	case m.Kind == kindStatus:
	case m.Kind == kindStart && isOpen:
		return fmt.Errorf("event %s has started already", m.EventID)
	case m.Kind == kindStart && len(o.open) >= maxOpen:
		return fmt.Errorf("%d events are open: end some before starting another", maxOpen)
	case m.Kind != kindStart && !isOpen:
		return fmt.Errorf("event %s is not open: it has ended already, or never started", m.EventID)
	case m.ID == latest.ID: // the server would drop it as a duplicate
		return fmt.Errorf("event %s repeats its Seq: raise it for each update", m.EventID)
	case m.Kind == kindEnd:
		delete(o.open, m.EventID)
		o.journal.remove(record{bucketOpen, m.EventID})
	default:
		o.open[m.EventID] = m
		o.journal.put(record{bucketOpen, m.EventID}, m)
	}
	o.enqueue(m)
	o.trim()
	return nil
}

func (o *outbox) enqueue(m message) *entry {
	o.position++
	e := &entry{message: m, position: o.position}
	o.queue = append(o.queue, e)
	o.journal.put(queueRecord(o.position), m)
	return e
}

// delivered drops the head, which the stream holds at sequence seq.
func (o *outbox) delivered(seq uint64) {
	o.journal.remove(queueRecord(o.queue[0].position))
	if o.journal != nil {
		o.journal.acked = seq
	}
	o.queue[0] = nil
	o.queue = o.queue[1:]
}

// endOpen ends every open event.
func (o *outbox) endOpen(reason Reason) error {
	for _, id := range slices.Sorted(maps.Keys(o.open)) {
		if err := o.end(o.open[id], reason); err != nil {
			return err
		}
	}
	return nil
}

// endForeign ends the event of a message, unless it is one of this outbox's own.
func (o *outbox) endForeign(last message) error {
	if _, own := o.open[last.EventID]; own {
		return nil
	}
	o.open[last.EventID] = last
	return o.end(last, ReasonHandover)
}

// end ends an event at the moment it was last seen.
func (o *outbox) end(last message, reason Reason) error {
	var e Event
	if err := json.Unmarshal(last.Payload, &e); err != nil {
		return err
	}
	e.Type, e.Reason, e.EndedAt = End, reason, e.At
	e.Seq++
	// A file is read faster than it plays, so its times can lie ahead of the clock.
	if now := time.Now(); now.After(e.At) {
		e.At = now
	}
	if e.StartS != nil {
		e.EndS = new(*e.StartS + e.EndedAt.Sub(e.StartedAt).Seconds())
	}
	m, err := eventMessage(e)
	if err != nil {
		return err
	}
	return o.add(m)
}
