package publish

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"
)

// reopenGrace is how long the old server gets to take what waits.
const reopenGrace = 2 * time.Second

// inheritance is what one publisher leaves to the next.
type inheritance struct {
	dir      string
	messages []message
}

// Reopen closes p and opens a publisher with other options, which takes over the messages that still wait,
// whether or not they are on disk. If those options fail, it returns their error and a publisher with the
// old ones, or nil if these now fail too.
func (p *Publisher) Reopen(ctx context.Context, o Options) (*Publisher, error) {
	closing, cancel := context.WithTimeout(ctx, reopenGrace)
	defer cancel()
	_ = p.Close(closing) // what it has not delivered is carried over
	left := &inheritance{dir: p.options.Dir, messages: p.left}
	next, refusal := open(ctx, o, left)
	if refusal == nil {
		return next, nil
	}
	next, err := open(context.WithoutCancel(ctx), p.given, left)
	return next, errors.Join(refusal, err)
}

// supersedes reports whether a folder's outbox is only an earlier state of this one, as it is after a full disk.
func (i *inheritance) supersedes(dir string) bool {
	return i != nil && filepath.Clean(i.dir) == filepath.Clean(dir)
}

// forget empties the outbox.
func (o *outbox) forget() {
	for _, e := range o.queue {
		o.journal.remove(queueRecord(e.position))
	}
	for id := range o.open {
		o.journal.remove(record{bucketOpen, id})
	}
	o.queue = nil
	clear(o.open)
}

// inherit queues the messages of events that have all ended.
func (o *outbox) inherit(messages []message) {
	own := slices.Clone(o.queue)
	for _, m := range messages {
		if !slices.ContainsFunc(own, func(e *entry) bool { return e.ID == m.ID }) {
			o.enqueue(m).maybeSent = true
		}
	}
	o.trim()
}
