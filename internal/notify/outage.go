package notify

import (
	"context"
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

type outage struct {
	debt time.Duration
	told bool
}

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
		if sender.place == 0 && len(sender.outages) == 0 && sender.queue.Stats().Waiting == 0 {
			sender.close(context.Background())
			delete(n.senders, key)
		}
	}
}

func (s *sender) review(p Part, dir string) {
	t := s.target()
	o := s.outages[p.Name]
	wanted := s.place > 0 && p.Target != s.place && (p.Camera == "" || t.WantsCamera(p.Camera))
	if p.Fault != "" && (wanted || o.told) {
		o.debt += time.Second
		if !p.Since.IsZero() {
			o.debt = max(o.debt, time.Since(p.Since))
		}
	} else {
		o.debt -= time.Second
	}
	o.debt = min(o.debt, t.Outage)

	notice := Notice{At: time.Now().UTC(), Camera: p.Camera}
	switch {
	case !o.told && o.debt == t.Outage:
		o.told = true
		notice.Type = Outage
		notice.Text = p.Name + " is out of order: " + p.Fault
		s.send(notice, dir)
	case o.told && o.debt <= 0:
		notice.Type = Recovery
		notice.Text = p.Name + " works again"
		if p.Remark != "" {
			notice.Text += ": " + p.Remark
		}
		s.send(notice, dir)
	}
	if o.debt > 0 {
		s.outages[p.Name] = o
	} else {
		delete(s.outages, p.Name)
	}
}
