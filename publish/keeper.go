package publish

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/gofrs/flock"
)

// tickInterval paces the report of shedding and the retry of a failed write.
const tickInterval = 10 * time.Second

// keeper owns the outbox. It waits on the disk, and leaves the network to the courier.
type keeper struct {
	logger *slog.Logger
	lock   *flock.Flock // nil without a data folder
	server *embedded    // nil unless embedded
	outbox outbox

	courier     *courier // nil if there is nowhere to send
	stopCourier context.CancelFunc

	broker, disk error
	shedLogged   Shed
}

func (k *keeper) run(ctx context.Context, p *Publisher) {
	var err error
	if c := k.courier; c == nil {
		err = k.serve(p, &courier{}) // whose nil channels are never ready
	} else {
		go func() {
			defer close(c.faults)
			c.run(ctx)
		}()
		err = k.serve(p, c)
		close(c.entries)
		if k.broker != nil {
			k.stopCourier()
		}
		for range c.faults { // until the courier has gone
		}
		if len(c.acks) > 0 {
			k.outbox.delivered(<-c.acks)
		}
	}
	k.stopCourier()
	k.save()
	k.logShed()
	for _, e := range k.outbox.queue {
		p.left = append(p.left, e.message)
	}
	p.health.Store(k.health())
	p.closeErr = errors.Join(err, k.leftOver(), k.release())
	close(p.done)
}

// serve returns after Close, when the outbox is empty or the time is up.
func (k *keeper) serve(p *Publisher, c *courier) (err error) {
	tick := time.NewTicker(tickInterval)
	defer tick.Stop()
	closing, inFlight := p.closing, false
	for {
		if k.courier == nil {
			k.outbox.queue = nil
		}
		p.health.Store(k.health())
		var head entry
		var entries chan<- entry
		if len(k.outbox.queue) == 0 && closing == nil {
			return err
		} else if len(k.outbox.queue) > 0 && !inFlight {
			head, entries = *k.outbox.queue[0], c.entries
		}
		select {
		case r := <-p.requests:
			refusal := ErrClosed
			if closing != nil && r.foreign {
				refusal = k.outbox.endForeign(r.message)
				k.save()
			} else if closing != nil {
				if refusal = k.outbox.add(r.message); refusal == nil {
					k.copyPast(r.message)
				}
				k.save()
			}
			p.health.Store(k.health())
			r.reply <- refusal
		case entries <- head:
			inFlight = true
		case seq := <-c.acks:
			inFlight = false
			k.outbox.delivered(seq)
			k.save()
		case fault, running := <-c.faults:
			if !running {
				return err
			}
			k.brokerChanged(fault)
		case <-tick.C:
			k.save()
			k.logShed()
		case deadline := <-closing:
			closing = nil
			context.AfterFunc(deadline, k.stopCourier)
			err = k.outbox.endOpen(ReasonShutdown)
			k.save()
		}
	}
}

func (k *keeper) health() *Health {
	return &Health{Broker: k.broker, Disk: k.disk, Waiting: len(k.outbox.queue), Shed: k.outbox.shed}
}

func (k *keeper) save() {
	j := k.outbox.journal
	if j == nil || len(j.changes) == 0 {
		return
	}
	err := j.commit()
	if err != nil && k.disk == nil {
		k.logger.Error("cannot write the outbox, so a crash would lose waiting events: free some space", "error", err)
	} else if err == nil && k.disk != nil {
		k.logger.Info("the outbox is on disk again")
	}
	k.disk = err
}

func (k *keeper) brokerChanged(err error) {
	if err != nil && (k.broker == nil || k.broker.Error() != err.Error()) {
		k.logger.Warn("events wait in the outbox", "error", err)
	} else if err == nil && k.broker != nil {
		k.logger.Info("NATS takes events again", "waiting", len(k.outbox.queue))
	}
	wasFull := errors.Is(k.broker, errStoreFull)
	k.broker = err
	if !wasFull {
		for _, e := range k.outbox.queue {
			k.copyPast(e.message)
		}
	}
}

func (k *keeper) logShed() {
	if s := k.outbox.shed; s != k.shedLogged {
		k.logger.Warn("the outbox is full and has shed messages", "updates", s.Updates, "statuses", s.Statuses, "events", s.Events)
		k.shedLogged = s
	}
}

// leftOver says what was not delivered.
func (k *keeper) leftOver() error {
	left, fate := len(k.outbox.queue), "wait in the outbox for the next start"
	if k.lock == nil {
		s := k.outbox.shed
		left, fate = left+s.Updates+s.Statuses+2*s.Events, "are lost"
	} else if k.disk != nil {
		fate = "may be lost, as the outbox cannot be written"
	}
	switch {
	case left == 0:
		return nil
	case k.broker == nil:
		return fmt.Errorf("%d messages did not reach NATS in time and %s", left, fate)
	}
	return fmt.Errorf("%d messages did not reach NATS and %s: %w", left, fate, k.broker)
}

func (k *keeper) release() (err error) {
	if k.server != nil {
		k.server.stop()
	}
	if k.outbox.journal != nil {
		err = k.outbox.journal.db.Close()
	}
	if k.lock != nil {
		err = errors.Join(err, k.lock.Unlock())
	}
	return err
}
