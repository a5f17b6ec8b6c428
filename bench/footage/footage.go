// Package footage gives the benchmarks labelled videos, decoded as the pipeline would.
package footage

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tubelet/clipper"
	"tubelet/decode"
	"tubelet/infer"
	"tubelet/video"
)

// Video is a row of a folder's index.tsv, whose columns are file, label and group. Videos of one
// group share a source or a person. The first part of the file's path names its data set.
type Video struct{ Path, Set, Label, Group string }

// UCF maps the classes of UCF101 that Kinetics also has to the answers that count as right.
var UCF = map[string][]string{
	"Archery": {"archery"}, "BabyCrawling": {"crawling baby"}, "BandMarching": {"marching"},
	"BasketballDunk": {"dunking basketball"}, "BenchPress": {"bench pressing"},
	"Basketball": {"shooting basketball", "playing basketball"}, "BaseballPitch": {"catching or throwing baseball"},
}

// Index lists the videos of some sets. Of ucf101 it lists only the classes in UCF.
func Index(dir string, sets ...string) ([]Video, error) {
	f, err := os.Open(filepath.Join(dir, "index.tsv"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	r := csv.NewReader(f)
	r.Comma = '\t'
	rows, err := r.ReadAll()
	var videos []Video
	for _, row := range rows {
		set, _, _ := strings.Cut(row[0], "/")
		if slices.Contains(sets, set) && (set != "ucf101" || UCF[row[1]] != nil) {
			videos = append(videos, Video{filepath.Join(dir, row[0]), set, row[1], set + "/" + row[2]})
		}
	}
	if err == nil && videos == nil {
		err = fmt.Errorf("%s lists no video of %v", f.Name(), sets)
	}
	return videos, err
}

// Clips decodes a video at the default hop.
func (v Video) Clips(in infer.Input) (all []clipper.Clip, err error) {
	ctx, o := context.Background(), clipper.Options{Frames: in.Frames, Length: in.Length, Hop: time.Second / 2, Size: in.Size}
	frames, clips := make(chan video.Frame), make(chan clipper.Clip)
	go func() {
		defer close(frames)
		err = decode.File(ctx, v.Path, o.Decoding(), frames)
	}()
	go func() {
		defer close(clips)
		_ = clipper.Run(ctx, frames, o, clips) // which fails only if ctx ends
	}()
	for c := range clips {
		all = append(all, c)
	}
	return all, err
}

// Cost is the time that a model took, and the seconds of video that it was for.
type Cost struct {
	Took    time.Duration
	Seconds float64
}

// MS is the milliseconds taken for each second of video.
func (c Cost) MS() float64 { return 1000 * c.Took.Seconds() / c.Seconds }

// Read runs a video's clips through a model, four at a time as the scheduler does for a file, and
// gives each result to use, whose time counts too.
func (c *Cost) Read(m infer.Model, clips []clipper.Clip, use func(infer.Result)) {
	view, start := m.NewView(), time.Now()
	for turn := range slices.Chunk(clips, 4) {
		var jobs []infer.Job
		for _, clip := range turn {
			jobs = append(jobs, infer.Job{View: view, Frames: clip.Frames})
		}
		for i, r := range m.Run(jobs) {
			use(infer.Result{Clip: turn[i], Readings: []infer.Reading{r}})
		}
	}
	c.Took += time.Since(start)
	c.Seconds += float64(view.Work().Frames) * m.Input().Length.Seconds() / float64(m.Input().Frames)
}
