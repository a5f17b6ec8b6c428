// Package feedback files clips in the folders that teach reads, and teaches from them again.
package feedback

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"tubelet/clipper"
	"tubelet/decode"
	"tubelet/event"
	"tubelet/internal/dataset"
	"tubelet/internal/evidence"
	"tubelet/internal/wholefile"
	"tubelet/video"
)

// longest bounds an example that is cut from an event's clip.
const longest = 30 * time.Second

// Folder has one for each action, named by its slug, and one called none.
type Folder string

func (f Folder) path(action, id string) string {
	return filepath.Join(string(f), event.Slug(action), id+".mp4")
}

// Add files frames as an example of an action, or of dataset.None.
func (f Folder) Add(action, id string, frames []*video.Frame) error {
	film, err := evidence.Film(frames)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(f.path(action, id)), 0o700)
	}
	if err != nil {
		return err
	}
	return wholefile.Write(f.path(action, id), film, 0o600)
}

// Verdict is what someone made of an event.
type Verdict string

// An event is marked right, wrong, or not at all.
const (
	Right    Verdict = "right"
	Wrong    Verdict = "wrong"
	Unmarked Verdict = ""
)

func (f Folder) places(e event.Event) map[Verdict]string {
	return map[Verdict]string{Right: f.path(e.Action, e.ID), Wrong: f.path(dataset.None, e.ID)}
}

// Verdict is how an event is filed.
func (f Folder) Verdict(e event.Event) Verdict {
	for verdict, path := range f.places(e) {
		if _, err := os.Stat(path); err == nil {
			return verdict
		}
	}
	return Unmarked
}

// Mark files an event by a verdict, and takes it from where it was. It asks for the frames only if it
// has not been filed before.
func (f Folder) Mark(e event.Event, v Verdict, frames func() ([]*video.Frame, error)) error {
	places, before := f.places(e), f.Verdict(e)
	switch {
	case v != Unmarked && places[v] == "":
		return fmt.Errorf("the verdict must be %s, %s or empty", Right, Wrong)
	case event.Slug(e.Action) == dataset.None || !evidence.IsName(e.ID+".mp4"):
		return errors.New("this event cannot be an example")
	case v == before:
		return nil
	case v == Unmarked:
		return os.Remove(places[before])
	case before != Unmarked:
		return errors.Join(os.MkdirAll(filepath.Dir(places[v]), 0o700), os.Rename(places[before], places[v]))
	}
	seen, err := frames()
	if err != nil {
		return err
	}
	return f.Add(filepath.Base(filepath.Dir(places[v])), e.ID, seen)
}

// Seen returns an event's clip as the model saw it: upright, with ignored areas grey, and through the
// view that raised it.
func Seen(ctx context.Context, clip string, e event.Event, clipping clipper.Options, o decode.Options) (frames []*video.Frame, err error) {
	o.For = longest
	err = decode.Each(ctx, clip, o, func(f video.Frame) error {
		for _, b := range clipping.Ignore {
			b.Paint(&f)
		}
		box := video.Box(e.Box)
		if box.Area() <= 0 {
			box = video.Whole
		}
		width, height := clipping.Fit(box, &f)
		frames = append(frames, box.Resize(&f, width, height))
		return nil
	})
	return frames, err
}

// Counts returns how many examples each folder has.
func (f Folder) Counts() (map[string]int, error) {
	counts := map[string]int{}
	videos, err := f.videos()
	for _, v := range videos {
		counts[v.Action]++
	}
	return counts, err
}

func (f Folder) videos() ([]dataset.Video, error) {
	videos, err := dataset.Read(string(f), "")
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, dataset.ErrEmpty) {
		return nil, nil
	}
	return videos, err
}
