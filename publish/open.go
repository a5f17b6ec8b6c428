package publish

import (
	"context"
	"errors"
	"fmt"
)

// Open starts a Publisher; ctx bounds the start only.
//
// With a data folder, events that the last run left open are ended with
// [ReasonRestart], and an external server that cannot be reached is retried
// for ever. Without one, nothing could wait for it, so that is an error.
func Open(ctx context.Context, o Options) (*Publisher, error) { return open(ctx, o, nil) }

// open takes what another publisher left, or nil.
func open(ctx context.Context, o Options, left *inheritance) (_ *Publisher, err error) {
	given := o
	if o, err = o.resolve(); err != nil {
		return nil, err
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	k := &keeper{
		logger: o.Logger, stopCourier: stop,
		outbox: outbox{size: o.OutboxSize, open: map[string]message{}},
	}
	defer func() {
		if err != nil {
			stop()
			err = errors.Join(err, k.release())
		}
	}()
	c := &courier{
		entries: make(chan entry), acks: make(chan uint64, 1),
		fleeting: make(chan message, 1024), copies: make(chan message, 1024), faults: make(chan error),
		starts: map[string]uint64{},
	}
	if o.Dir != "" {
		if err := k.recover(o, left); err != nil {
			return nil, err
		}
		c.floor = k.outbox.journal.acked
	}
	if left != nil {
		k.outbox.inherit(left.messages)
	}
	k.save()
	if k.server != nil {
		o.URL = k.server.url()
	}
	p := &Publisher{
		options: o, given: given, requests: make(chan request),
		closing: make(chan context.Context), done: make(chan struct{}),
	}
	if o.URL != "" {
		c.options, c.server = o, k.server
		unbind := context.AfterFunc(ctx, stop)
		err := c.dial(life)
		if !unbind() {
			if c.link != nil {
				c.link.js.Conn().Close()
			}
			return nil, fmt.Errorf("gave up on NATS at %s: %w", o.URL, ctx.Err())
		}
		if err != nil && (o.Dir == "" || isSettingError(err)) {
			return nil, err
		}
		k.courier, p.fleeting = c, c.fleeting
		k.brokerChanged(err)
	}
	p.health.Store(k.health())
	go k.run(life, p)
	return p, nil
}

// recover takes over the data folder as the last run left it.
func (k *keeper) recover(o Options, left *inheritance) (err error) {
	if k.lock, err = claimFolder(o.Dir); err != nil {
		return err
	}
	if o.URL == "" {
		if k.server, err = startEmbedded(o); err != nil {
			return err
		}
	}
	if k.outbox.journal, err = openJournal(o.Dir, &k.outbox); err != nil {
		return err
	}
	if left.supersedes(o.Dir) {
		k.outbox.forget()
	}
	if err := k.outbox.endOpen(ReasonRestart); err != nil {
		return unreadableJournal(k.outbox.journal.db.Path(), err)
	}
	return nil
}
