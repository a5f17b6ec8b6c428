// Package batch works through many videos, a few at a time.
package batch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"runtime"

	"tubelet/internal/terminal"
)

// underWay is set before main can raise GOMAXPROCS.
var underWay = 2 * runtime.GOMAXPROCS(0)

// Each yields the work on each item in order, until ctx ends. It has several under way, so that some
// decode while others are in the model.
func Each[In, Out any](ctx context.Context, items []In, work func(In) (Out, error)) iter.Seq2[Out, error] {
	type outcome struct {
		out Out
		err error
	}
	return func(yield func(Out, error) bool) {
		var started []chan outcome
		for i := range items {
			for len(started) < min(len(items), i+underWay) {
				next, done := items[len(started)], make(chan outcome, 1)
				started = append(started, done)
				go func() {
					out, err := work(next)
					done <- outcome{out, err}
				}()
			}
			if o := <-started[i]; ctx.Err() != nil || !yield(o.out, o.err) {
				return
			}
		}
	}
}

// Gather works on videos, with progress. It names in the log those that fail, and goes on.
func Gather[In, Out any](ctx context.Context, videos []In, doing string, log io.Writer, work func(In) (Out, error)) (done []Out, err error) {
	bar := terminal.Progress(log, doing, len(videos))
	defer bar.Finish() //nolint:errcheck // only progress
	for out, err := range Each(ctx, videos, work) {
		if err != nil {
			_ = bar.Clear()
			_, _ = fmt.Fprintln(log, "Skipping", terminal.Safe(err.Error()))
		} else {
			done = append(done, out)
		}
		_ = bar.Add(1)
	}
	if ctx.Err() == nil && len(done) == 0 && len(videos) > 0 {
		return nil, errors.New("none of the videos could be read")
	}
	return done, context.Cause(ctx)
}
