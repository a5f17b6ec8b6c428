package config

import (
	"slices"
	"strings"
	"unicode"

	"tubelet/infer/action"
)

// Watched names what a camera is watched for, and says whether the model's labels are too. Those that
// are turned Off are not.
func (c Config) Watched(camera Camera) (names []string, labels bool) {
	if len(camera.Actions) > 0 {
		for _, name := range camera.Actions {
			names = append(names, c.spelling(name))
		}
		return names, false
	}
	for _, a := range c.Actions {
		names = append(names, a.Name)
	}
	if c.Defined(action.Fall) < 0 && !c.IsOff(action.Fall) {
		names = append(names, action.Fall)
	}
	return names, len(c.Actions) == 0 || c.AlsoDefaults
}

// spelling is the name that an action has in events, however a list spells it.
func (c Config) spelling(name string) string {
	if i := c.Defined(name); i >= 0 {
		return c.Actions[i].Name
	}
	if isFall(name) {
		return action.Fall
	}
	return name
}

// HasCamera reports whether a camera has some name.
func (c Config) HasCamera(name string) bool {
	return slices.ContainsFunc(c.Cameras, func(camera Camera) bool { return camera.Name == name })
}

// Defined returns the place of an action among the Actions, or -1.
func (c Config) Defined(name string) int {
	return slices.IndexFunc(c.Actions, func(a Action) bool { return SameAction(a.Name, name) })
}

// IsOff reports whether an action is turned off.
func (c Config) IsOff(name string) bool { return lists(c.Off, name) }

// OnlyListed leaves the fall out unless it is among the Actions, for those who list all that they want.
func (c *Config) OnlyListed() {
	c.Off = nil
	if c.Defined(action.Fall) < 0 {
		c.Off = []string{action.Fall}
	}
}

// isFall is true in any letter case, and whatever a subject would leave out round the word.
func isFall(name string) bool {
	word := strings.TrimFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.EqualFold(word, action.Fall)
}

// SameAction reports whether two names in a configuration mean one action.
func SameAction(a, b string) bool { return a == b || isFall(a) && isFall(b) }

func lists(names []string, name string) bool {
	return slices.ContainsFunc(names, func(listed string) bool { return SameAction(listed, name) })
}

// watchedOn reports whether a known action can raise an event on any of some cameras. With none, as on a
// worker that is given them later, it goes by a camera that lists no actions.
func (c Config) watchedOn(cameras []Camera, name string) bool {
	plain := len(cameras) == 0
	for _, camera := range cameras {
		if lists(camera.Actions, name) {
			return true
		}
		plain = plain || len(camera.Actions) == 0
	}
	if !plain || c.IsOff(name) {
		return false
	}
	return isFall(name) || c.Defined(name) >= 0 || len(c.Actions) == 0 || c.AlsoDefaults
}

// validateWatched refuses an action that looks watched for, and is not. A preset's are only on offer.
func (c Config) validateWatched() error {
	for _, a := range c.Actions {
		if !a.FromPreset && !c.watchedOn(c.Cameras, a.Name) {
			return key{"actions", a.Name}.errorf("no camera watches for it, as each has its own list; add it to a camera's actions, or remove it")
		}
	}
	return nil
}
