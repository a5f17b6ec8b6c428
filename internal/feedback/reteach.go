package feedback

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tubelet/event"
	"tubelet/infer/action"
	"tubelet/internal/config"
	"tubelet/internal/dataset"
	"tubelet/internal/eval"
	"tubelet/internal/setup"
	"tubelet/internal/teach"
	"tubelet/score"
)

// toReplace is how many examples it takes to replace what was taught from other footage, such as the built-in fall.
const toReplace = 10

const filePrefix = "taught-"

// Outcome says what teaching changed.
type Outcome struct {
	// File holds the actions that were taught. It is empty if none is taken.
	File    string   `json:"file,omitempty"`
	Changes []Change `json:"changes"`
}

// Change is the outcome for one action. After is measured on examples that were held out.
type Change struct {
	Action string      `json:"action"`
	Taken  bool        `json:"taken"`
	Reason string      `json:"reason,omitempty"`
	Before *eval.Tally `json:"before,omitempty"`
	After  *eval.Tally `json:"after,omitempty"`
}

// Taken lists the actions that are to be judged by the file.
func (o Outcome) Taken() (names []string) {
	for _, c := range o.Changes {
		if c.Taken {
			names = append(names, c.Action)
		}
	}
	return names
}

// taughtHere is true of an action whose file came from this folder, and so has seen its examples.
func (f Folder) taughtHere(cfg config.Config, name string) bool {
	return slices.ContainsFunc(cfg.Actions, func(a config.Action) bool {
		return a.Name == name && strings.HasPrefix(a.Taught, filepath.Join(string(f), filePrefix))
	})
}

// lesson returns the videos to teach from, under the names of the watched actions.
func (f Folder) lesson(plan *setup.Plan, cfg config.Config) (videos []dataset.Video, left []Change, err error) {
	all, err := f.videos()
	names := plan.All.Names()
	for _, folder := range append(dataset.Actions(all), dataset.None) {
		own := slices.DeleteFunc(slices.Clone(all), func(v dataset.Video) bool { return v.Action != folder })
		name := folder
		var a score.Entry
		if i := action.Find(names, folder); i >= 0 && folder != dataset.None {
			a, name = plan.All.Entries[i], names[i]
		}
		switch {
		case folder == dataset.None && len(own) == 0 && videos != nil:
			err = errors.Join(err, errors.New("there is nothing to tell the actions from; mark an event wrong, or record the background"))
		case folder == dataset.None:
			videos = append(videos, own...)
		case a.Name == "":
			left = append(left, Change{Action: name, Reason: "nothing watches for it"})
		case len(own) < 2:
			left = append(left, Change{Action: name, Reason: "it needs two examples"})
		case (a.Kind == score.Taught || a.Kind == score.BuiltIn) && !f.taughtHere(cfg, name) && len(own) < toReplace:
			left = append(left, Change{Action: name, Reason: fmt.Sprintf("it was taught from other footage, which takes %d examples to replace", toReplace)})
		default:
			for _, v := range own {
				v.Action = name
				videos = append(videos, v)
			}
		}
	}
	return videos, left, err
}

// Teach learns the watched actions that have examples. Unless always is set, one is taken only if it
// finds as many of them as what is in use, and raises no more false alarms.
func (f Folder) Teach(ctx context.Context, plan *setup.Plan, cfg config.Config, always bool) (o Outcome, err error) {
	videos, left, err := f.lesson(plan, cfg)
	actions := dataset.Actions(videos)
	o.Changes = left
	if err == nil && len(actions)+len(left) == 0 {
		err = errors.New("no action has examples yet; mark some events right, or record some")
	}
	if err != nil || len(actions) == 0 {
		return o, err
	}
	pipeline, err := plan.Pipeline(config.Camera{Actions: actions})
	if err != nil {
		return o, err
	}
	inUse, scored, err := eval.Run(ctx, pipeline, videos, io.Discard)
	if err != nil {
		return o, err
	}
	plain := cfg
	plain.Clip = plan.Config.Clip // in a cluster, the shared one
	plain.Actions, plain.Cameras, plain.Notify, plain.HomeAssistant, plain.Zoom = nil, nil, nil, config.HomeAssistant{}, config.Off
	lesson := teach.Lesson{
		Config: plain, Videos: videos, Log: io.Discard,
		Out: filepath.Join(string(f), filePrefix+event.NewID()+".safetensors"), Cache: filepath.Join(string(f), ".features"),
	}
	result, err := lesson.Teach(ctx, plan.Engine)
	if err != nil {
		return o, err
	}
	before := inUse.Measure(scored)
	for _, name := range actions {
		c := Change{Action: name, Before: tally(before, name), After: tally(result.Report, name)}
		asGood := c.After.Found >= c.Before.Found && c.After.False <= c.Before.False
		c.Taken = always || f.taughtHere(cfg, name) || asGood
		if c.Taken {
			o.File = lesson.Out
		} else {
			c.Reason = "what is in use does better; mark more events"
		}
		o.Changes = append(o.Changes, c)
	}
	if o.File == "" {
		err = os.Remove(lesson.Out)
	}
	return o, err
}

func tally(r eval.Report, action string) *eval.Tally {
	if i := slices.IndexFunc(r.Actions, func(t eval.Tally) bool { return t.Action == action }); i >= 0 {
		return &r.Actions[i]
	}
	return new(eval.Tally)
}
