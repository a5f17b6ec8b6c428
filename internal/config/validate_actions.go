package config

import "cmp"

func (c Config) validateActions() error {
	if len(c.Actions) > maxActions {
		return key{"actions"}.errorf("there are %d, and the limit is %d", len(c.Actions), maxActions)
	}
	names := slugs{}
	for _, a := range c.Actions {
		k := key{"actions", a.Name}
		if err := cmp.Or(names.claim(a.Name, k), a.validate(k)); err != nil {
			return err
		}
	}
	return nil
}

func (a Action) validate(k key) error {
	return cmp.Or(
		validateThreshold(a.Threshold, k.child("threshold")),
		require(a.MinDuration == nil || *a.MinDuration >= 0, k.child("min_duration"), "must not be negative"),
		require(a.Cooldown == nil || *a.Cooldown >= 0, k.child("cooldown"), "must not be negative"),
	)
}

func validateThreshold(t *float64, k key) error {
	return require(t == nil || *t > 0 && *t <= 1, k, "must be above 0 and at most 1")
}
