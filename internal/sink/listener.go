package sink

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/time/rate"

	"tubelet/event"
	"tubelet/internal/queue"
)

func newListener(name string, size int, listen func(event.Event), log *slog.Logger) *queue.Queue[event.Event] {
	return queue.New(queue.Options[event.Event]{
		Size: size, Expendable: isUpdate, OnDone: warnOfShedding[event.Event](name, log),
		Deliver: queue.Infallible(listen),
	})
}

func warnOfShedding[T any](sink string, log *slog.Logger) func(T, error) {
	warning := &rate.Sometimes{Interval: time.Minute}
	return func(_ T, err error) {
		if errors.Is(err, queue.ErrShed) {
			warning.Do(func() { log.Warn("a sink does not keep up, and loses messages; the others go on", "sink", sink) })
		}
	}
}

// within calls work, and reports whether it finished before ctx ended. It is for what a hung disk could hold up for ever.
func within(ctx context.Context, work func()) bool {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	select {
	case <-done:
		return true
	case <-ctx.Done():
		return false
	}
}
