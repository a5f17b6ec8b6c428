package config

import (
	"slices"
	"unicode/utf8"

	"tubelet/event"
	"tubelet/infer/action"
)

// slugs holds names by the form that they take in a subject.
type slugs map[string]string

// claim refuses a name that a subscriber could not tell from an earlier one.
func (s slugs) claim(name string, k key) error {
	if utf8.RuneCountInString(name) > maxName {
		return k[:1].errorf("a name is longer than %d characters", maxName)
	}
	slug := event.Slug(name)
	if slug == "" {
		return k.errorf("the name needs a letter or a digit")
	}
	if other, taken := s[slug]; taken {
		return k.errorf("%q and %q are both %q in a subject; rename one", other, name, slug)
	}
	s[slug] = name
	return nil
}

// vocabulary is the actions that cameras may name.
type vocabulary struct {
	names []string
	slugs slugs // of those defined or named so far
	used  map[string]bool
	off   []string
}

func newVocabulary(c Config) *vocabulary {
	v := &vocabulary{slugs: slugs{}, used: map[string]bool{}, off: c.Off}
	for _, a := range c.Actions {
		v.names = append(v.names, a.Name)
		v.slugs[event.Slug(a.Name)] = a.Name
		v.used[a.Name] = true
	}
	v.names = append(append(v.names, action.Fall), action.Kinetics()...)
	return v
}

func (v *vocabulary) use(name string, k key) error {
	if lists(v.off, name) {
		return k.errorf("%q is turned off under actions; remove one or the other", name)
	}
	if v.used[name] || isFall(name) {
		return nil
	}
	if slices.Contains(v.names, name) {
		v.used[name] = true
		return v.slugs.claim(name, k)
	}
	if meant, ok := closest(name, v.names); ok {
		return k.errorf("unknown %s; did you mean %q?", mention("action", name), meant)
	}
	return k.errorf("unknown %s; define it under actions, or name a Kinetics label", mention("action", name))
}
