package sink

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"tubelet/internal/queue"
)

// Log is a writer that never waits, for a log that may be a pipe which nobody reads.
type Log struct{ writes *queue.Queue[[]byte] }

// NewLog returns one that must be closed. Where it has left lines out, it says so.
func NewLog(w io.Writer) *Log {
	l := new(Log)
	told := 0
	l.writes = queue.Each(printQueueSize, func(line []byte) {
		if shed := l.writes.Stats().Shed; shed > told {
			_, _ = fmt.Fprintf(w, "%d lines are left out here, as the log was not being read.\n", shed-told)
			told = shed
		}
		_, _ = w.Write(line)
	})
	return l
}

func (l *Log) Write(line []byte) (int, error) {
	l.writes.Push(slices.Clone(line))
	return len(line), nil
}

// Close writes what waits, for a second at most.
func (l *Log) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	l.writes.Close(ctx)
}
