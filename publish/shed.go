package publish

import "slices"

// Shed counts what a full outbox has dropped since [Open], in the order in
// which it gives things up.
type Shed struct {
	Updates int
	// Statuses had a newer one for the same camera behind them.
	Statuses int
	// Events went whole: no subscriber saw a start.
	Events int
}

// trim sheds the oldest of the least valuable messages until the queue fits.
// It spares the head, which may be in the stream already.
func (o *outbox) trim() {
	for len(o.queue) > o.size {
		rest := o.queue[1:]
		if i := slices.IndexFunc(rest, func(e *entry) bool { return e.Kind == kindUpdate }); i >= 0 {
			o.drop(rest[i])
			o.shed.Updates++
		} else if status := outdatedStatus(rest); status != nil {
			o.drop(status)
			o.shed.Statuses++
		} else if start, end := wholeEvent(rest); start != nil {
			o.drop(start)
			o.drop(end)
			o.shed.Events++
		} else {
			return
		}
	}
}

func (o *outbox) drop(e *entry) {
	i := slices.Index(o.queue, e)
	o.queue = slices.Delete(o.queue, i, i+1)
	o.journal.remove(queueRecord(e.position))
}

func outdatedStatus(queue []*entry) *entry {
	bySubject := map[string]*entry{}
	for _, e := range queue {
		if e.Kind == kindStatus {
			if older := bySubject[e.Subject]; older != nil {
				return older
			}
			bySubject[e.Subject] = e
		}
	}
	return nil
}

func wholeEvent(queue []*entry) (start, end *entry) {
	starts := map[string]*entry{}
	for _, e := range queue {
		if e.Kind == kindStart {
			starts[e.EventID] = e
		} else if e.Kind == kindEnd && starts[e.EventID] != nil {
			return starts[e.EventID], e
		}
	}
	return nil, nil
}
