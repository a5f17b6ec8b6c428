package train

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"tubelet/infer/mgmvit"
	"tubelet/infer/nn"
	"tubelet/internal/config"
	"tubelet/internal/dataset"
	"tubelet/internal/terminal"
	"tubelet/internal/wholefile"
)

const (
	// curvePoints is the most points in a learning curve.
	curvePoints = 40
	// saveEvery is the most work that a crash can lose.
	saveEvery = time.Minute
)

// Job is what to train, on what, and how.
type Job struct {
	Design mgmvit.Design
	Recipe Recipe
	// From is the model to start from, if any.
	From *mgmvit.Weights
	// Validation is optional, and is only reported on.
	Videos, Validation []dataset.Video
	CPU                *nn.CPU
	Threads            int
	// Out is the file to write. The learning curve and the state to resume from lie beside it.
	Out string
	// Log gets progress, and Report each point of the learning curve.
	Log    io.Writer
	Report func(Point)
}

// Classes lists the labels of some videos, with that of ordinary footage last.
func Classes(videos []dataset.Video) []string {
	if slices.ContainsFunc(videos, func(v dataset.Video) bool { return v.Action == dataset.None }) {
		return append(dataset.Actions(videos), dataset.None)
	}
	return dataset.Actions(videos)
}

// Check finds what can be known to be wrong before any video is read.
func (j Job) Check() error {
	if len(j.Design.Classes) < 2 {
		return errors.New("there is one folder of videos; add another action, or one called none with ordinary footage")
	}
	if mgmvit.IsPyTorch(j.Out) {
		return errors.New("--out is written as safetensors; end its name with .safetensors")
	}
	names := config.Default()
	for _, name := range j.Design.Classes {
		names.Actions = append(names.Actions, config.Action{Name: name})
	}
	for _, v := range j.Validation {
		if !slices.Contains(j.Design.Classes, v.Action) {
			return fmt.Errorf("--validate has videos of %q, and there are none to train on", v.Action)
		}
	}
	return errors.Join(j.Design.Check(), j.Recipe.Check(), names.Validate(), wholefile.CheckOut(j.Out, "a trained model", mgmvit.Read))
}

// Run trains, carrying on from where the same job was interrupted, and writes the model.
func (j Job) Run(ctx context.Context) error {
	t, err := j.newTrainer()
	if err != nil {
		return err
	}
	var held atomic.Int64
	if t.training, err = j.survey(ctx, j.Videos, &held); err != nil {
		return err
	}
	for class, name := range j.Design.Classes {
		if !slices.ContainsFunc(t.training, func(f *footage) bool { return f.class == class }) {
			return fmt.Errorf("no video of %q can be read; replace them, or remove the folder", name)
		}
	}
	if t.validation, err = j.survey(ctx, j.Validation, &held); err != nil {
		return err
	}
	t.steps = (j.Recipe.Epochs*len(t.training) + j.Recipe.Batch - 1) / j.Recipe.Batch
	t.say("Training on %d videos of %d classes for %d epochs, from step %d of %d.", len(t.training), len(j.Design.Classes), j.Recipe.Epochs, t.optimiser.Steps, t.steps)

	if err := t.loop(ctx); err != nil {
		return err
	}
	data, err := t.Weights().Encode()
	if err == nil {
		err = wholefile.Write(j.Out, data, 0o644)
	}
	if err != nil {
		return err
	}
	t.say("Wrote %s, and the learning curve %s.", j.Out, j.curvePath())
	return os.Remove(j.statePath())
}

func (j Job) say(format string, args ...any) { _, _ = fmt.Fprintf(j.Log, format+"\n", args...) }

func (t *trainer) loop(ctx context.Context) error {
	bar := terminal.Progress(t.Log, "Training", t.steps-t.optimiser.Steps)
	defer bar.Finish() //nolint:errcheck // only progress
	for saved := time.Now(); t.optimiser.Steps < t.steps; _ = bar.Add(1) {
		err := t.step(ctx)
		if err == nil && t.optimiser.Steps*curvePoints/t.steps > (t.optimiser.Steps-1)*curvePoints/t.steps {
			_ = bar.Clear()
			err = t.plot(context.WithoutCancel(ctx))
		}
		switch {
		case ctx.Err() != nil:
			return errors.Join(t.save(), errors.New("interrupted; the same command carries on from here"))
		case errors.Is(err, errDiverged):
			return err
		case err != nil || time.Since(saved) > saveEvery || t.optimiser.Steps == t.steps:
			if err = errors.Join(err, t.save()); err != nil {
				return err
			}
			saved = time.Now()
		}
	}
	return nil
}
