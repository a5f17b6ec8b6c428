package annotate

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tubelet/decode"
	"tubelet/ingest/ffmpeg"
	"tubelet/internal/terminal"
	"tubelet/smooth"
)

const (
	// step is how long one set of labels stays up.
	step = 250 * time.Millisecond
	// faint is the score under which an action is not drawn, unless few are watched.
	faint = 0.1
)

// Track is the labels of a file's clips.
type Track struct {
	moments []moment
	open    map[int]smooth.Change
	length  time.Duration
}

// moment lies at the middle of its clip.
type moment struct {
	at     time.Duration
	labels []Label
}

// Add takes the next report.
func (t *Track) Add(r smooth.Report) {
	if t.open == nil {
		t.open = map[int]smooth.Change{}
	}
	for _, c := range r.Changes {
		if t.open[c.Track] = c; c.Phase == smooth.End {
			delete(t.open, c.Track)
		}
	}
	m, scores := moment{at: (r.Start + r.End) / 2}, r.Highest()
	for _, track := range slices.Sorted(maps.Keys(t.open)) {
		c := t.open[track]
		m.labels = append(m.labels, Label{r.Rules[c.Rule].Name, float64(scores[c.Rule]), true, c.Box})
	}
	for i, score := range scores {
		if name := r.Rules[i].Name; (score >= faint || len(scores) <= mostLabels) && !slices.ContainsFunc(m.labels, func(l Label) bool { return l.Action == name }) {
			m.labels = append(m.labels, Label{Action: name, Score: float64(score)})
		}
	}
	t.moments, t.length = append(t.moments, m), r.End
}

// Write encodes a video with its labels, as an MP4 with the source's timing and sound. Only rotate and
// aspect are taken from o.
func (t *Track) Write(ctx context.Context, source, out string, o decode.Options, progress io.Writer) error {
	first, _, err := decode.Probe(ctx, source, o)
	if err != nil {
		return err
	}
	input, err := ffmpeg.FileInput(source)
	if err != nil {
		return err
	}
	partial := filepath.Join(filepath.Dir(out), "."+filepath.Base(out)+".part")
	defer os.Remove(partial) //nolint:errcheck // gone if all went well
	size := image.Pt(max(first.Width&^1, 2), max(first.Height&^1, 2))
	pictures, feed := io.Pipe()
	defer pictures.Close() //nolint:errcheck // stops the painting
	go func() { _ = feed.CloseWithError(t.paint(feed, size, progress)) }()
	p, err := ffmpeg.Start(ctx, slices.Concat(input, []string{
		"-f", "rawvideo", "-pix_fmt", "rgba", "-s", fmt.Sprintf("%dx%d", size.X, size.Y), "-r", fmt.Sprint(int(time.Second / step)), "-i", "pipe:0",
		"-filter_complex", fmt.Sprintf("[0:V:0]null%s,scale=%d:%d,setsar=1[v];[v][1:v]overlay,format=yuv420p[out]", o.Turn(), size.X, size.Y),
		"-map", "[out]", "-map", "0:a:0?", "-fps_mode", "vfr", "-preset", "veryfast", "-movflags", "+faststart", "-f", "mp4", "-y", "file:" + partial,
	}), pictures, nil)
	if err != nil {
		return err
	}
	defer p.Close() //nolint:errcheck // it has ended
	if p.Wait() != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("FFmpeg could not write %s; check the free space, and that it has an H.264 encoder", out))
	}
	return os.Rename(partial, out)
}

func (t *Track) paint(w io.Writer, size image.Point, progress io.Writer) error {
	bar := terminal.Progress(progress, "Drawing", int(t.length/step)+1)
	defer bar.Finish() //nolint:errcheck // only progress
	picture, painter, shown := image.NewNRGBA(image.Rectangle{Max: size}), NewPainter(size), -1
	for at, i := time.Duration(0), 0; at <= t.length && len(t.moments) > 0; at += step {
		for i+1 < len(t.moments) && t.moments[i+1].at <= at+step {
			i++
		}
		if i != shown {
			clear(picture.Pix)
			painter.Paint(picture, t.moments[i].labels)
			shown = i
		}
		if _, err := w.Write(picture.Pix); err != nil {
			return err
		}
		_ = bar.Add(1)
	}
	return nil
}
