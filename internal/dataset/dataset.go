// Package dataset reads a folder of labelled videos: a folder for each action, one called none for
// ordinary footage, and perhaps a table of times.
package dataset

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tubelet/infer/action"

	"golang.org/x/text/unicode/norm"
)

// None is the label of footage that shows no action.
const None = action.None

// ErrEmpty is wrapped by the error for a folder with nothing to read.
var ErrEmpty = errors.New("has no folders of videos")

const maxVideos, maxDepth = 500_000, 8

// Video is a labelled file.
type Video struct {
	Path string `json:"-"`
	// Name is its path from the data set's folder, with forward slashes.
	Name   string `json:"file"`
	Action string `json:"action"`
	// Group is shared by videos that are held out together. It is empty for one that stands alone.
	Group string `json:"group,omitempty"`
	// Spans say when the action happens. Without them it happens somewhere.
	Spans []Span `json:"-"`
}

// Span is the time of one occurrence.
type Span struct{ Start, End time.Duration }

// CheckLength refuses times that cannot be of a video that long, such as frame numbers.
func (v Video) CheckLength(length time.Duration) error {
	for _, s := range v.Spans {
		if s.Start > length+time.Second/2 {
			return fmt.Errorf("%s: it is %.1f s long, but the table has a start at %g s; correct that", v.Path, length.Seconds(), s.Start.Seconds())
		}
	}
	return nil
}

// Read lists the videos of a folder. Times is a CSV file; if it is empty, the folder's own is used.
func Read(dir, times string) ([]Video, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("%w; give a folder that has a folder of videos for each action", err)
	}
	var videos []Video
	var tables []string
	for _, e := range entries {
		if info, _ := os.Stat(filepath.Join(dir, e.Name())); ignored(e.Name()) {
			continue
		} else if info != nil && info.IsDir() {
			if videos, err = list(videos, dir, e.Name()); err != nil {
				return nil, err
			}
		} else if strings.EqualFold(filepath.Ext(e.Name()), ".csv") {
			tables = append(tables, filepath.Join(dir, e.Name()))
		}
	}
	switch {
	case len(videos) == 0:
		return nil, fmt.Errorf("%s %w; make one for each action, such as %s", dir, ErrEmpty, filepath.Join(dir, "fall"))
	case times != "":
		return videos, readTimes(times, videos)
	case len(tables) > 1:
		return nil, fmt.Errorf("%s has several CSV files; choose one with --times", dir)
	case len(tables) == 1:
		return videos, readTimes(tables[0], videos)
	}
	return videos, nil
}

// ignored is true of what operating systems and spreadsheets leave in folders.
func ignored(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") ||
		slices.Contains([]string{"thumbs.db", "desktop.ini", "__macosx"}, strings.ToLower(name))
}

// list adds the files under a folder. A folder within an action's is a group.
func list(videos []Video, dir, folder string) ([]Video, error) {
	parts := strings.Split(norm.NFC.String(folder), "/")
	entries, err := os.ReadDir(filepath.Join(dir, folder))
	if len(parts) > maxDepth {
		err = fmt.Errorf("%s is more than %d folders deep; check for a link that loops", filepath.Join(dir, folder), maxDepth)
	}
	for _, e := range entries {
		name := path.Join(folder, e.Name())
		v := Video{Path: filepath.Join(dir, name), Name: norm.NFC.String(name), Action: strings.TrimSpace(parts[0])}
		if strings.EqualFold(v.Action, None) {
			v.Action = None
		}
		if len(parts) > 1 {
			v.Group = strings.ToLower(parts[1])
		}
		switch info, _ := os.Stat(v.Path); {
		case err != nil || ignored(e.Name()):
		case info != nil && info.IsDir():
			videos, err = list(videos, dir, name)
		case len(videos) == maxVideos:
			err = fmt.Errorf("%s has more than %d videos", dir, maxVideos)
		default:
			videos = append(videos, v)
		}
	}
	return videos, err
}

// Actions lists the videos' labels in order, without None.
func Actions(videos []Video) (actions []string) {
	for _, v := range videos {
		if v.Action != None {
			actions = append(actions, v.Action)
		}
	}
	slices.Sort(actions)
	return slices.Compact(actions)
}
