package notify

import (
	"context"
	"maps"
	"time"
)

// Part is something that can be out of order.
type Part struct {
	// Name is for people. Camera is set for a camera, and Target to its place for a notify target.
	Name, Camera string
	Target       int
	// Fault says what is wrong, and is empty while the part works.
	Fault string
	// Since is when the fault began, if that was before it was noticed.
	Since time.Time
	// Remark is added to the notice of a recovery.
	Remark string
}

// memory is how long an outage is remembered once nothing more is heard of it, as when its camera has been removed.
const memory = time.Minute

// outage is the account of one part with one target.
type outage struct {
	debt     time.Duration // as it was when the part was last at fault
	faulty   time.Time     // when that was
	reviewed time.Time
	told     bool
}

// debtAt is what is left at some time, if the part has worked until then.
func (o outage) debtAt(t time.Time) time.Duration { return max(o.debt-t.Sub(o.faulty), 0) }

// Review is to be called each second. It posts the outages that last, and their ends. A part that works only
// for moments is still out: time at fault adds up, and time at work pays it off. Whoever was told of an outage
// is told of its end, however the targets have changed.
func (n *Notifier) Review(parts []Part) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for key, sender := range n.senders {
		for _, p := range parts {
			sender.review(p, n.dir)
		}
		maps.DeleteFunc(sender.outages, func(_ string, o outage) bool { return time.Since(o.reviewed) > memory })
		if sender.place == 0 && len(sender.outages) == 0 && sender.queue.Stats().Waiting == 0 {
			sender.close(context.Background())
			delete(n.senders, key)
		}
	}
}

func (s *sender) review(p Part, dir string) {
	t := s.target()
	o, known := s.outages[p.Name]
	now := time.Now()
	wanted := s.place > 0 && p.Target != s.place && (p.Camera == "" || t.WantsCamera(p.Camera))
	faulty := p.Fault != "" && (wanted || o.told)
	if !faulty && !known {
		return
	}
	if faulty {
		began := now.Add(-time.Second)
		if !p.Since.IsZero() && p.Since.Before(began) {
			began = p.Since
		}
		if began.Before(o.faulty) { // it has been counted up to then
			began = o.faulty
		}
		o.debt = o.debtAt(began) + now.Sub(began)
		o.faulty = now
	}
	o.debt = min(o.debt, t.Outage)
	o.reviewed = now

	notice := Notice{At: now.UTC(), Camera: p.Camera}
	switch {
	case !o.told && faulty && o.debt == t.Outage:
		o.told = true
		notice.Type = Outage
		notice.Text = p.Name + " is out of order: " + p.Fault
		s.send(notice, dir)
	case o.told && o.debtAt(now) == 0:
		o.told = false
		notice.Type = Recovery
		notice.Text = p.Name + " works again"
		if p.Remark != "" {
			notice.Text += ": " + p.Remark
		}
		s.send(notice, dir)
	}
	s.outages[p.Name] = o
	if !o.told && now.Sub(o.faulty) > t.Outage+memory { // no fault is noticed so late that this could still count
		delete(s.outages, p.Name)
	}
}
