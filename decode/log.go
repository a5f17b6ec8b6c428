package decode

import (
	"bytes"
	"slices"
	"strconv"
	"time"
)

// keyframeMark is the number that the filters log at a keyframe.
const keyframeMark = 1234567

var (
	keyframeLine = []byte(strconv.Itoa(keyframeMark) + ".000000")
	// damageLines show that a picture was patched up or lacked its reference. FFmpeg's many other
	// complaints, about SEI and the like, leave the picture whole.
	damageLines = [][]byte{[]byte("corrupt decoded frame"), []byte("Could not find ref with POC")}
	// refusedLine follows a missing reference in newer versions, which then leave the picture out themselves.
	refusedLine = []byte("Error constructing the frame RPS")
)

// header is what FFmpeg's log says about a frame on its standard output.
type header struct {
	stamp         time.Duration
	stamped       bool
	width, height int
	damaged       bool
	refused       int64 // damaged pictures that FFmpeg left out before this one
}

// logReader finds frame headers in FFmpeg's log, and marks as damaged those from a decoding error
// up to the next keyframe.
type logReader struct {
	fresh   bool // an error since the last header, which may be in a keyframe itself
	damaged bool
	refused int64
}

func (l *logReader) read(line []byte) (header, bool) {
	h, ok := parseHeader(line)
	switch {
	case ok:
		l.damaged = l.fresh || l.damaged && !bytes.Contains(line, []byte(" iskey:1"))
		h.damaged, h.refused = l.damaged, l.refused
		l.fresh, l.refused = false, 0
	case bytes.HasSuffix(line, keyframeLine):
		l.damaged = false
	case bytes.Contains(line, refusedLine):
		l.fresh = false
		l.refused++
	case slices.ContainsFunc(damageLines, func(s []byte) bool { return bytes.Contains(line, s) }):
		l.fresh = true
	}
	return h, ok
}

// parseHeader reads a line of showinfo. It does not rely on how the line starts, since FFmpeg's
// threads can write into each other's lines.
func parseHeader(line []byte) (h header, ok bool) {
	if !bytes.Contains(line, []byte(" pts_time:")) {
		return h, false
	}
	micros, err := strconv.ParseInt(string(field(line, " pts:")), 10, 64)
	h.stamp, h.stamped = time.Duration(micros)*time.Microsecond, err == nil
	width, height, _ := bytes.Cut(field(line, " s:"), []byte("x"))
	h.width, _ = strconv.Atoi(string(width))
	h.height, _ = strconv.Atoi(string(height))
	return h, min(h.width, h.height) > 0 && max(h.width, h.height) <= maxSide
}

func field(line []byte, name string) []byte {
	_, rest, _ := bytes.Cut(line, []byte(name))
	value, _, _ := bytes.Cut(bytes.TrimLeft(rest, " "), []byte(" "))
	return value
}
