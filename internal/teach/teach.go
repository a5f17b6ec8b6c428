// Package teach learns actions from labelled videos, and says how well by holding some of them out.
package teach

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"tubelet/infer/taught"
	"tubelet/infer/temporal"
	"tubelet/internal/config"
	"tubelet/internal/dataset"
	"tubelet/internal/setup"
	"tubelet/internal/wholefile"
	"tubelet/watch"
)

const (
	auto          = "auto"
	maxVariations = 32
)

// Choices lists the values of Lesson.Temporal.
func Choices() string {
	var names []string
	for _, a := range temporal.Architectures {
		names = append(names, a.Name)
	}
	return strings.Join(names, ", ") + " or " + auto
}

// Lesson is what to learn from, and how.
type Lesson struct {
	Config config.Config
	Camera config.Camera
	Videos []dataset.Video
	// Temporal is one of Choices. If it is empty, the two linear models are tried.
	Temporal string
	// Variations is the number of altered copies of each video. If it is nil, little footage gets a few.
	Variations *int
	// Out is the file to write.
	Out string
	// Cache is the folder for features. Default: one in the user's cache.
	Cache string
	// Log gets progress and advice.
	Log io.Writer
}

func (l Lesson) candidates() []*temporal.Architecture {
	switch l.Temporal {
	case "":
		return temporal.Architectures[:2]
	case auto:
		return temporal.Architectures
	}
	return []*temporal.Architecture{temporal.Named(l.Temporal)}
}

// Check finds what can be known to be wrong before any video is read.
func (l Lesson) Check() error {
	if l.candidates()[0] == nil {
		return errors.New("--temporal must be " + Choices())
	}
	if n := l.Variations; n != nil && (*n < 0 || *n > maxVariations) {
		return fmt.Errorf("--variations must be from 0 to %d", maxVariations)
	}
	if err := wholefile.CheckOut(l.Out, "taught actions", taught.Load); err != nil {
		return err
	}
	return l.checkLabels(l.Videos)
}

func (l Lesson) checkLabels(videos []dataset.Video) error {
	actions, counts, cfg := dataset.Actions(videos), map[string]int{}, l.Config
	if len(actions) == 0 || len(actions) > taught.MaxActions {
		return fmt.Errorf("there are videos of %d actions; give from 1 to %d, each in a folder beside none", len(actions), taught.MaxActions)
	}
	for _, v := range videos {
		counts[v.Action]++
	}
	for _, name := range actions {
		if counts[name] < 2 {
			return fmt.Errorf("%q has one video that can be read; give at least two, so that one can be held out", name)
		}
		cfg.Actions = append(cfg.Actions, config.Action{Name: name})
	}
	if len(actions) == 1 && counts[dataset.None] == 0 && !slices.ContainsFunc(videos, func(v dataset.Video) bool { return v.Spans != nil }) {
		return fmt.Errorf("there is nothing to tell %q from; add a folder called none, with ordinary footage", actions[0])
	}
	return cfg.Validate()
}

func (l Lesson) say(text string) { _, _ = fmt.Fprintln(l.Log, text) }

// Teach writes the file.
func (l Lesson) Teach(ctx context.Context, engine *watch.Engine) (Result, error) {
	var needs temporal.Needs
	for _, a := range l.candidates() {
		needs = needs.With(a.Needs)
	}
	needs.Actor = true
	postures, err := engine.Model.Postures()
	if err != nil {
		return Result{}, err
	}
	pipeline, err := engine.NewPipeline(setup.Camera(l.Config, l.Camera))
	if err != nil {
		return Result{}, err
	}
	pipeline.Clipping.Flow = needs.Flow
	recordings, err := l.record(ctx, pipeline, needs)
	if err != nil {
		return Result{}, err
	}
	var videos []dataset.Video
	for _, r := range recordings {
		videos = append(videos, r.Video)
	}
	if err := l.checkLabels(videos); err != nil {
		return Result{}, err
	}
	if !slices.ContainsFunc(videos, func(v dataset.Video) bool { return v.Action == dataset.None }) {
		l.say("With no folder called none, most things that move will be taken for one of the actions.")
	}

	t := teacher{Lesson: l, model: engine.Model, postures: postures, actions: dataset.Actions(videos)}
	result, model, err := t.choose(ctx, recordings)
	if err != nil {
		return result, err
	}
	data, err := model.Encode()
	if err != nil {
		return result, err
	}
	return result, wholefile.Write(l.Out, data, 0o644)
}
