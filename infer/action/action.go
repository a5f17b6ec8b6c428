// Package action describes what to watch for. Package score binds that to a model.
package action

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tubelet/event"
	"tubelet/infer/taught"
)

// None names the class of footage that shows no action.
const None = "none"

// Action is something to watch for: Words, a change From some words To others, or a Class of a file that
// was Taught. With only a Name it is the built-in Fall, one of the model's labels, or else that name in words.
type Action struct {
	Name     string
	Words    string
	From, To []string
	// Unless lists what must match worse than Words, or than To.
	Unless []string
	Taught *taught.Model
	Class  int

	// Threshold is the score from which an event starts. Default: 0.5, or a taught action's own.
	Threshold float32
	// ZoneThresholds replace it in some zones, by name.
	ZoneThresholds map[string]float32
	// MinDuration is how long the score must stay there first. Default: 500ms, or 1s for a change.
	MinDuration *time.Duration
	// Cooldown is how long after an event's end the next can start. Default: 5s.
	Cooldown *time.Duration
}

// Same reports whether two names are those of one action, as they would share a subject.
func Same(a, b string) bool { return a == b || event.Slug(a) == event.Slug(b) }

// Find returns the place of a name among others, however it is spelled in a subject or a folder, or -1.
func Find(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	plain := func(name string) string { return event.Slug(strings.ReplaceAll(name, "_", " ")) }
	wanted := plain(name)
	return slices.IndexFunc(names, func(other string) bool { return plain(other) == wanted })
}

// longestChange is about how long a change keeps its score: while it is in the clips, and for 3 s after.
const longestChange = 4 * time.Second

// CheckChangeDuration refuses a MinDuration that a change, such as a fall, seldom or never reaches.
func CheckChangeDuration(d time.Duration) error {
	if d <= longestChange {
		return nil
	}
	return fmt.Errorf("a fall or other change keeps its score for only about %v, so it would not fire with a min_duration of %v; lower that. "+
		"Staying down is another action, person_down, which is not built in yet", longestChange, d)
}
