package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tubelet/bench/footage"
	"tubelet/event"
	"tubelet/internal/classify"
)

func realVideos(t *testing.T, sets ...string) []footage.Video {
	t.Helper()
	videos, err := footage.Index("../../../shared/clips", sets...)
	if err != nil {
		fmt.Printf("%s is skipped, as it needs real clips: %v\n", t.Name(), err)
		t.SkipNow()
	}
	return videos
}

func isRight(v footage.Video, action string) bool {
	return action == v.Label || slices.Contains(footage.UCF[v.Label], action)
}

func TestClassifyOnRealClips(t *testing.T) {
	for set, least := range map[string]int{"ucf101": 58, "kinetics400": 9} {
		videos, args, right := realVideos(t, set), []string{"classify"}, 0
		for _, v := range videos {
			args = append(args, v.Path)
		}
		for i, a := range lines[classify.Answer](t, args...) {
			if isRight(videos[i], a.Top[0].Action) {
				right++
			}
		}
		if t.Logf("%s: %d of %d", set, right, len(videos)); right < least {
			t.Errorf("%s: %d of %d are right, want %d", set, right, len(videos), least)
		}
	}
}

// raised returns the actions that run raises in each video.
func raised(t *testing.T, videos []footage.Video) [][]string {
	args, actions := []string{"run"}, make([][]string, len(videos))
	for i, v := range videos {
		args = append(args, fmt.Sprintf("%d=%s", i, v.Path))
	}
	for _, e := range lines[event.Event](t, args...) {
		if i, _ := strconv.Atoi(e.Camera); e.Type == event.Start {
			actions[i] = append(actions[i], e.Action)
		}
	}
	return actions
}

func TestRunRaisesTheRightEventsOnRealClips(t *testing.T) {
	videos, right, wrong := realVideos(t, "ucf101"), 0, 0
	for i, actions := range raised(t, videos) {
		if slices.ContainsFunc(actions, func(a string) bool { return isRight(videos[i], a) }) {
			right++
		}
		if slices.ContainsFunc(actions, func(a string) bool { return !isRight(videos[i], a) }) {
			wrong++
		}
	}
	if t.Logf("of %d, %d have the right event and %d another", len(videos), right, wrong); 10*right < 7*len(videos) {
		t.Errorf("%d of %d have the right event, want 70%%", right, len(videos))
	}
}

func TestRunIsQuietOnIdleRealClips(t *testing.T) {
	videos := slices.DeleteFunc(realVideos(t, "scenes", "upfall", "weizmann", "gmdcsa24"), func(v footage.Video) bool {
		return !slices.Contains([]string{"unlabelled", "standing", "sitting", "walking", "walk", "adl"}, v.Label)
	})
	for i, actions := range raised(t, videos) {
		if actions != nil {
			t.Errorf("%s: %q", videos[i].Path, actions)
		}
	}
}

// The built-in fall was not taught on this set. TestRunIsQuietOnRealIdleClips holds it to silence.
func TestRunFindsRealFalls(t *testing.T) {
	videos := slices.DeleteFunc(realVideos(t, "upfall"), func(v footage.Video) bool {
		return !strings.HasPrefix(v.Label, "fall") && v.Label != "picking_up"
	})
	for i, actions := range raised(t, videos) {
		if slices.Contains(actions, "fall") != (videos[i].Label != "picking_up") {
			t.Errorf("%s: %q", videos[i].Path, actions)
		}
	}
}
