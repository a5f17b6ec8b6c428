package notify

import "time"

// Part is something that can be out of order.
type Part struct {
	// Name is for people. Camera is empty for other parts.
	Name, Camera string
	// Fault says what is wrong, and is empty while the part works.
	Fault string
}

type outage struct {
	debt time.Duration
	told bool
}

type outageKey struct {
	target int
	part   string
}

// Review is to be called each second. It posts the outages that last, and their ends. A part that
// works only for moments is still out: time at fault adds up, and time at work pays it off.
func (n *Notifier) Review(parts []Part) {
	outages := map[outageKey]outage{}
	for _, p := range parts {
		for i, t := range n.targets {
			s, notice := n.outages[outageKey{i, p.Name}], Notice{At: time.Now().UTC(), Camera: p.Camera}
			if p.Fault != "" {
				s.debt = min(s.debt+time.Second, t.Outage)
			} else {
				s.debt = max(s.debt-time.Second, 0)
			}
			switch {
			case !s.told && s.debt == t.Outage:
				s.told, notice.Type, notice.Text = true, "outage", p.Name+" is out of order: "+p.Fault
				n.queue(i, notice)
			case s.told && s.debt == 0:
				s.told, notice.Type, notice.Text = false, "recovery", p.Name+" works again"
				n.queue(i, notice)
			}
			outages[outageKey{i, p.Name}] = s
		}
	}
	n.outages = outages
}
