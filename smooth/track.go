package smooth

import (
	"time"

	"tubelet/video"
)

const (
	// offShare is the part of its threshold under which an open event's score counts as gone.
	offShare = 0.6
	// grace is how long it must stay gone for the event to end.
	grace = 1500 * time.Millisecond
	// updateInterval is the least time between an event's messages, its end aside.
	updateInterval = time.Second
)

// Rule says when an action's score makes an event.
type Rule struct {
	// Name tells rules apart when they are replaced.
	Name string
	// Threshold is the smoothed score from which an event starts.
	Threshold float32
	// MinDuration is how long the score must stay there first.
	MinDuration time.Duration
	// Cooldown is how long after an event's end the next can start.
	Cooldown time.Duration
	// Zones has other thresholds for the views of some zones.
	Zones map[string]float32
	// Lasting says that the score stays up until the action is undone, as when someone who fell gets
	// up. If a whole recording ends first, MinDuration counts as met.
	Lasting bool
}

func (r *Rule) thresholdIn(zone string) float32 {
	if threshold, ok := r.Zones[zone]; ok {
		return threshold
	}
	return r.Threshold
}

// DefaultRule needs two clips in a row at the default hop.
func DefaultRule() Rule {
	return Rule{Threshold: 0.5, MinDuration: 500 * time.Millisecond, Cooldown: 5 * time.Second}
}

// Phase is a change's place in its event.
type Phase int

// An event is one Start, any number of Updates, and one End.
const (
	Start Phase = iota
	Update
	End
)

// Change is one step of an event.
type Change struct {
	// Rule is the action's place among the rules.
	Rule int
	// Track tells apart events that are open at once.
	Track int
	// Crop is the smallest view that has seen it.
	video.Crop
	Phase       Phase
	Score, Peak float32
	// Start and End are the stream's times between which the action has been seen.
	Start, End time.Duration
	// Retired marks the End of an event whose rule has gone.
	Retired bool
}

// sighting is a view's score for an action, and the threshold there.
type sighting struct{ score, threshold float32 }

func (s sighting) starts() bool { return s.score >= s.threshold }

// track is the state of one action in one place.
type track struct {
	*Rule
	sighting               // the best of this clip
	slack    time.Duration // frames come when they come, so durations round to the nearest hop
	event    Change
	open     bool

	rising                   int           // clips in a row at the threshold, while not open
	risen, lastSeen, updated time.Duration // the ends of the clips in which each happened
	quietUntil               time.Duration
}

// see takes the views of a clip that overlap the track, smallest first.
func (t *track) see(crop video.Crop, s sighting) {
	if crop.ID == t.event.ID || s.starts() && !t.starts() && (!t.open || !crop.Box.Contains(t.event.Box)) {
		t.event.Crop = crop
	}
	if s.score/s.threshold > t.score/t.threshold {
		t.sighting = s
	}
}

// spent reports whether a new track would do the same from here on.
func (t *track) spent(c Clip) bool {
	return !t.open && t.rising == 0 && c.End >= t.quietUntil && c.Start >= t.event.End
}

func (t *track) add(c Clip, changes []Change) []Change {
	e, score := &t.event, t.score
	e.Score = score
	if !t.open {
		if c.Cut || !t.starts() {
			t.rising = 0
		}
		if !t.starts() {
			return changes
		}
		if t.rising++; t.rising == 1 {
			t.risen, e.Start, e.Peak = c.End, max(c.Start, e.End), 0
		}
	}
	e.Peak = max(e.Peak, score)
	if score >= offShare*t.threshold {
		t.lastSeen = c.End
	}

	switch {
	case !t.open:
		if c.End-t.risen+t.slack >= t.MinDuration && c.End >= t.quietUntil {
			return t.start(c, changes)
		}
	case t.lastSeen < c.End:
		if c.End-t.lastSeen+t.slack >= grace {
			return t.end(changes)
		}
	default:
		// A clip scores while the action is anywhere in it, so its middle is the best guess at the end.
		e.End = max(e.End, (c.Start+c.End)/2)
		if c.End-t.updated >= updateInterval {
			e.Phase, t.updated = Update, c.End
			return append(changes, *e)
		}
	}
	return changes
}

func (t *track) start(c Clip, changes []Change) []Change {
	t.open, t.rising, t.updated = true, 0, c.End
	t.event.Phase, t.event.End = Start, max(t.event.Start, (c.Start+c.End)/2)
	return append(changes, t.event)
}

func (t *track) end(changes []Change) []Change {
	t.open, t.quietUntil = false, t.lastSeen+t.Cooldown
	t.event.Phase = End
	return append(changes, t.event)
}
