package ffmpeg

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Input is what FFmpeg found in its input.
type Input struct {
	// Format is the demuxer's name, such as "mpegts".
	Format string
	// Video describes the first video stream: codec, size and rate.
	Video string
	// Rotate is the clockwise turn, in degrees, that sets the picture upright.
	Rotate int
	// Length is what the container claims, or 0.
	Length time.Duration
}

const maxLine = 4096

var (
	formatLine   = regexp.MustCompile(`^Input #0, (\w+)`)
	lengthLine   = regexp.MustCompile(`^  Duration: (\d+):(\d+):([\d.]+)`)
	videoLine    = regexp.MustCompile(`^ +Stream #0:.*?: Video: (.*)`)
	rotationLine = regexp.MustCompile(`(?i)^ +display ?matrix: rotation of (-?[0-9.]+) degrees`)
)

// log takes FFmpeg's standard error, and keeps the description of the input and the last lines.
type log struct {
	onLine  func([]byte)
	opened  chan struct{}
	open    bool
	input   Input
	partial []byte
	tail    [32][]byte
	lines   int
}

func (l *log) Write(b []byte) (int, error) {
	for piece := range bytes.Lines(b) {
		l.partial = append(l.partial, piece[:min(len(piece), maxLine-len(l.partial))]...)
		if piece[len(piece)-1] == '\n' {
			l.line(bytes.TrimRight(l.partial, "\r\n"))
			l.partial = l.partial[:0]
		}
	}
	return len(b), nil
}

func (l *log) line(line []byte) {
	slot := &l.tail[l.lines%len(l.tail)]
	*slot = append((*slot)[:0], line...)
	l.lines++
	switch {
	case l.open && l.onLine != nil:
		l.onLine(line)
	case l.open:
	case string(line) == "Stream mapping:":
		// The file's own tags are printed before this line, and so never reach onLine.
		l.open = true
		close(l.opened)
	default:
		l.input.note(string(line))
	}
}

func (in *Input) note(line string) {
	if m := formatLine.FindStringSubmatch(line); m != nil {
		in.Format = m[1]
	} else if m := lengthLine.FindStringSubmatch(line); m != nil {
		in.Length, _ = time.ParseDuration(m[1] + "h" + m[2] + "m" + m[3] + "s")
	} else if m := videoLine.FindStringSubmatch(line); m != nil && in.Video == "" {
		in.Video = m[1]
	} else if m := rotationLine.FindStringSubmatch(line); m != nil {
		anticlockwise, _ := strconv.ParseFloat(m[1], 64)
		in.Rotate = (-int(math.Round(anticlockwise/90)) & 3) * 90
	}
}

// Input waits until FFmpeg has opened its input, and reports false if it ended without doing so.
func (p *Process) Input() (Input, bool) {
	select {
	case <-p.log.opened:
		return p.log.input, true
	case <-p.done:
		return p.log.input, p.log.open
	}
}

// Said waits for the child to end, and reports whether its last lines hold any of the phrases.
// The lines themselves are never given out, as they may quote a secret.
func (p *Process) Said(phrases ...string) bool {
	<-p.done
	tail := string(bytes.Join(p.log.tail[:], []byte{'\n'}))
	return slices.ContainsFunc(phrases, func(s string) bool { return strings.Contains(tail, s) })
}
