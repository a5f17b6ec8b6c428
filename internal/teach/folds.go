package teach

import (
	"fmt"
	"slices"
)

const maxFolds = 5

// gather puts together the recordings that may not be parted: copies of one file, and, if asked,
// the members of a group. The largest come first.
func gather(recordings []*recording, byGroup bool) (groups [][]*recording) {
	joined := map[string]string{}
	root := func(key string) string {
		for joined[key] != "" {
			key = joined[key]
		}
		return key
	}
	for _, r := range recordings {
		if file, group := root(string(r.content[:])), root("/"+r.Group); byGroup && r.Group != "" && file != group {
			joined[file] = group
		}
	}
	places := map[string]int{}
	for _, r := range recordings {
		key := root(string(r.content[:]))
		if _, known := places[key]; !known {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], r)
	}
	slices.SortStableFunc(groups, func(a, b []*recording) int { return len(b) - len(a) })
	return groups
}

// folds shares recordings out, with the labels even. It keeps the user's groups together unless all
// of some action is in one.
func (t teacher) folds(recordings []*recording) (folds [][]*recording, grouped bool) {
	grouped = slices.ContainsFunc(recordings, func(r *recording) bool { return r.Group != "" })
	groups := gather(recordings, grouped)
	for _, name := range t.actions {
		with := slices.DeleteFunc(slices.Clone(groups), func(group []*recording) bool {
			return !slices.ContainsFunc(group, func(r *recording) bool { return r.Action == name })
		})
		if grouped && len(with) < 2 {
			t.say(fmt.Sprintf("All of %q is in one group, so single videos are held out instead.", name))
			groups, grouped = gather(recordings, false), false
		}
	}

	folds = make([][]*recording, min(len(groups), maxFolds))
	counts := map[string]*[maxFolds]int{}
	for _, group := range groups {
		crowding := make([]int, len(folds))
		for _, r := range group {
			if counts[r.Action] == nil {
				counts[r.Action] = new([maxFolds]int)
			}
			for f := range folds {
				crowding[f] += counts[r.Action][f]*len(recordings) + len(folds[f])
			}
		}
		f := slices.Index(crowding, slices.Min(crowding))
		for _, r := range group {
			folds[f] = append(folds[f], r)
			counts[r.Action][f]++
		}
	}
	return folds, grouped
}
