package tamper

import "time"

const (
	// raiseTime is how long the view must be lost. It outlasts a person who stands at the lens.
	raiseTime = 20 * time.Second
	// clearTime is how long the view must be sound again.
	clearTime = 5 * time.Second
	// changeTime is the lead that another kind of trouble needs to replace the one in force.
	changeTime = 10 * time.Second
)

// alarm turns the findings on single pictures into a verdict that does not flap.
type alarm struct {
	verdict Verdict
	// evidence rises with troubled video, and falls faster with sound video, from raiseTime to 0 in clearTime.
	evidence time.Duration
	// since is when the evidence began to rise.
	since time.Time
	// leader is the kind that most recent findings name, and lead is by how much. This is Boyer and Moore's vote.
	leader Kind
	lead   time.Duration
}

// add takes the finding on a picture that stands for a span of time.
func (a *alarm) add(finding Kind, at time.Time, span time.Duration) {
	if finding == None {
		a.evidence -= span * (raiseTime / clearTime)
		if a.evidence <= 0 {
			*a = alarm{}
		}
		return
	}
	if a.evidence == 0 {
		a.since = at
	}
	a.evidence = min(a.evidence+span, raiseTime)
	a.vote(finding, span)

	decided := a.evidence == raiseTime
	if a.verdict.Kind != None {
		decided = a.lead == changeTime
	}
	if decided {
		a.verdict = Verdict{Kind: a.leader, Since: a.since}
	}
}

func (a *alarm) vote(finding Kind, span time.Duration) {
	switch {
	case finding == a.leader:
		a.lead = min(a.lead+span, changeTime)
	case a.lead > span:
		a.lead -= span
	default:
		a.leader = finding
		a.lead = 0
	}
}
