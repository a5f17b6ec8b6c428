package score

import (
	"cmp"
	"fmt"
	"time"

	"tubelet/infer/action"
	"tubelet/smooth"
)

// changeStays is how long a change must last by default: someone who bent down is up again by then.
const changeStays = time.Second

// ruleOf fills in the defaults of an action's rule.
func ruleOf(a action.Action, lasting bool) (smooth.Rule, error) {
	rule := smooth.DefaultRule()
	rule.Name = a.Name
	rule.Threshold = cmp.Or(a.Threshold, rule.Threshold)
	rule.Zones = a.ZoneThresholds
	rule.Lasting = lasting
	if lasting {
		rule.MinDuration = changeStays
	}
	if a.MinDuration != nil {
		rule.MinDuration = *a.MinDuration
	}
	if a.Cooldown != nil {
		rule.Cooldown = *a.Cooldown
	}
	if rule.Threshold <= 0 || rule.Threshold > 1 {
		return rule, fmt.Errorf("its threshold is %v, and must be above 0 and at most 1", rule.Threshold)
	}
	if lasting {
		return rule, action.CheckChangeDuration(rule.MinDuration)
	}
	return rule, nil
}
