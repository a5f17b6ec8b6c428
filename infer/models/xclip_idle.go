package models

import (
	"slices"
	"strings"

	"tubelet/infer/action"
)

// ordinary lists the idle scenes' verbs, which someone may want to watch for after all.
var ordinary = [][]string{
	{"standing", "stand", "stands"}, {"walking", "walk", "walks"}, {"sitting", "sit", "sits", "seated"},
	{"lying", "lie", "lies"}, {"talking", "talk", "talks"}, {"driving", "drive", "drives"}, {"empty"},
}

// rivals returns the labels of the idle scenes that words must beat. "Someone walking" could never
// beat "a person walking", so a scene that the words ask for is no rival.
func rivals(words string) (labels []int) {
	asked := strings.FieldsFunc(strings.ToLower(words), func(r rune) bool { return r < 'a' || r > 'z' })
	for i, scene := range idle {
		wanted := slices.Equal(asked, strings.Fields(scene)) || slices.ContainsFunc(ordinary, func(forms []string) bool {
			return strings.Contains(scene, forms[0]) && slices.ContainsFunc(forms, func(f string) bool { return slices.Contains(asked, f) })
		})
		if !wanted {
			labels = append(labels, action.Classes+i)
		}
	}
	return labels
}

var idle = []string{
	"a person", "a person standing", "a person walking", "a person sitting", "a person lying down",
	"a person sitting on a chair", "a person standing still in a room", "a person walking across a room",
	"people standing around", "people walking", "people talking", "cars driving on a road",
	"a room", "an empty room", "an empty street", "nothing is happening",
	"a photo", "a video", "a black screen", "security camera footage",
}

// background is what every action is judged against, so that no score depends on which others are watched:
// the Kinetics labels, then the idle scenes.
func background() []string { return append(action.Kinetics(), idle...) }
