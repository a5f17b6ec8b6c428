package notify

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tubelet/infer/action"
)

// Coverage lists each camera's actions.
type Coverage map[string][]string

// Labels stands for all of the model's among a camera's actions. No target is told that they have gone.
const Labels = "the model's labels"

// of is the part that a target is told of.
func (c Coverage) of(t Target) Coverage {
	part := Coverage{}
	for camera, actions := range c {
		if t.WantsCamera(camera) {
			part[camera] = slices.DeleteFunc(slices.Clone(actions), func(name string) bool { return name == Labels || !t.WantsAction(name) })
		}
	}
	return part
}

// Less lists in words what this has and another lacks: whole cameras, and then actions.
func (c Coverage) Less(other Coverage) (lost []string) {
	cameras := map[string][]string{} // by the action that they have lost
	for _, camera := range slices.Sorted(maps.Keys(c)) {
		kept, found := other[camera]
		if !found {
			lost = append(lost, "camera "+camera)
			continue
		}
		for _, name := range c[camera] {
			if !slices.Contains(kept, name) && !slices.ContainsFunc(kept, func(k string) bool { return action.Same(k, name) }) {
				cameras[name] = append(cameras[name], camera)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(cameras)) {
		lost = append(lost, name+" on "+Abridge(cameras[name], ", "))
	}
	return lost
}

// Abridge joins a few names, and counts any more.
func Abridge(names []string, separator string) string {
	if len(names) > 8 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:6], separator), len(names)-6)
	}
	return strings.Join(names, separator)
}

const goneText = "The configuration has changed, and no more alarms will be sent here"

// lossText is empty if nothing is lost.
func lossText(before, after Coverage) string {
	lost := before.Less(after)
	if len(lost) == 0 {
		return ""
	}
	return "The configuration has changed, and no more alarms will be sent here for " + Abridge(lost, "; ")
}
