package config

import (
	"cmp"
	"slices"

	"tubelet/infer/action"
)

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
	change, taught := len(a.From)+len(a.To) > 0, a.Taught != ""
	mixed := change && taught || a.Describe != "" && (change || taught)
	return cmp.Or(
		require(!mixed, k, "takes one of describe, from with to, and taught"),
		require((len(a.From) > 0) == (len(a.To) > 0), k, "from and to go together; set both"),
		require(len(a.Unless) == 0 || a.InWords(), k.child("unless"), "is for actions in words; add describe, or teach the counter-examples as none"),
		validatePhrases(a.From, k.child("from")), validatePhrases(a.To, k.child("to")), validatePhrases(a.Unless, k.child("unless")),
		validateThreshold(a.Threshold, k.child("threshold")),
		require(a.MinDuration == nil || *a.MinDuration >= 0, k.child("min_duration"), "must not be negative"),
		a.validateChange(k.child("min_duration")),
		require(a.Cooldown == nil || *a.Cooldown >= 0, k.child("cooldown"), "must not be negative"),
	)
}

// validateChange finds, where the line is known, what package score would refuse.
func (a Action) validateChange(k key) error {
	builtIn := a.Taught == "" && !a.InWords()
	if a.MinDuration == nil || len(a.To) == 0 && !builtIn {
		return nil
	}
	if err := action.CheckChangeDuration(*a.MinDuration); err != nil {
		return k.errorf("%v", err)
	}
	return nil
}

// InWords is false of a taught action and of the built-in fall.
func (a Action) InWords() bool {
	return a.Taught == "" && (!isFall(a.Name) || a.Describe != "" || len(a.To) > 0)
}

func validatePhrases(phrases []string, k key) error {
	return cmp.Or(
		require(len(phrases) <= maxPhrases, k, "there are %d phrases, and the limit is %d", len(phrases), maxPhrases),
		require(!slices.Contains(phrases, ""), k, "a phrase is empty"),
	)
}

func validateThreshold(t *float64, k key) error {
	return require(t == nil || *t > 0 && *t <= 1, k, "must be above 0 and at most 1")
}
