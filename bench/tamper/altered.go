package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"tubelet/tamper"
	"tubelet/video"
)

// tally counts what the detector said of one alteration, over several scenes.
// For a harmless alteration, silence is right and any report is of another kind.
type tally struct {
	right, otherKind, silent int
	// changes counts verdicts beyond one report and its clearing.
	changes int
	// slowestReport counts from the onset, and slowestClear from the repair.
	slowestReport, slowestClear time.Duration
	// wrong names the videos that did not get the wanted verdict.
	wrong []string
}

func (t *tally) add(a alteration, path string, reports []report) {
	got := tamper.None
	if len(reports) > 0 {
		got = reports[0].kind
	}
	switch got {
	case a.want:
		t.right++
	case tamper.None:
		t.silent++
	default:
		t.otherKind++
	}
	if got != a.want {
		t.wrong = append(t.wrong, fmt.Sprintf("%s:%s", filepath.Base(path), got))
	}
	if got == tamper.None {
		return
	}
	if a.fromStart {
		t.slowestReport = max(t.slowestReport, reports[0].at)
		t.changes += len(reports) - 1
		return
	}
	t.slowestReport = max(t.slowestReport, reports[0].at-onset)
	t.changes += max(0, len(reports)-2)
	last := reports[len(reports)-1]
	if last.kind != tamper.None {
		last.at = length
	}
	t.slowestClear = max(t.slowestClear, last.at-repair)
}

// measureAlterations alters each video in each way whose name matches, and prints a line for each way.
func measureAlterations(c cache, paths []string, names *regexp.Regexp) error {
	dir, err := os.MkdirTemp("", "tamper")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()

	const row = "%-32v %-8v %5v %5v %6v %7v %7v %7v  %v\n"
	fmt.Printf(row, "alteration", "want", "right", "other", "missed", "report", "clear", "changes", "wrong in")
	for _, a := range alterations() {
		if !names.MatchString(a.name) {
			continue
		}
		var t tally
		for i, path := range paths {
			base := filepath.Join(dir, fmt.Sprintf("%d.y4m", i))
			name := strings.ReplaceAll(a.name, "/", "") + "@" + filepath.Base(path)
			frames, err := c.get(name, path+a.graph()+a.encoder, func() ([]video.Frame, error) { return alter(path, base, a) })
			if err != nil {
				return err
			}
			t.add(a, path, play(len(frames), func(i int) *video.Frame { return &frames[i] }))
		}
		fmt.Printf(row, a.name, a.want, t.right, t.otherKind, t.silent, t.slowestReport, t.slowestClear, t.changes, strings.Join(t.wrong, " "))
	}
	return nil
}

// alter encodes and decodes an altered video. The looped and scaled original is kept at base, for the next call.
func alter(path, base string, a alteration) ([]video.Frame, error) {
	if _, err := os.Stat(base); err != nil {
		err := ffmpeg("-stream_loop", "-1", "-i", path, "-vf", "fps=4,scale=640:360,setsar=1,format=yuv420p", base)
		if err != nil {
			return nil, err
		}
	}
	altered := base + ".mkv"
	args := slices.Concat([]string{"-i", base, "-filter_complex", a.graph()}, strings.Fields(a.encoder), []string{altered})
	if err := ffmpeg(args...); err != nil {
		return nil, err
	}
	return decodeFrames(altered)
}

// ffmpeg writes a video of the standard length to the last argument. One thread makes the encoders repeatable.
func ffmpeg(args ...string) error {
	output := len(args) - 1
	all := slices.Concat(
		[]string{"-nostdin", "-v", "error", "-y", "-threads", "1", "-filter_complex_threads", "1"},
		args[:output],
		[]string{"-an", "-threads", "1", "-t", fmt.Sprint(length.Seconds()), args[output]},
	)
	out, err := exec.Command("ffmpeg", all...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("ffmpeg %s: %w: %s", strings.Join(args, " "), err, out)
	}
	return nil
}
