package site

import (
	"context"
	"slices"
	"time"

	"tubelet/event"
	"tubelet/internal/pipeline"
)

// retake queues a camera in a second, by when an owner that stopped in good order has ended its own events.
func (w *worker) retake(camera string) {
	time.AfterFunc(time.Second, func() {
		select {
		case w.taken <- camera:
		case <-w.run.life.Done():
		}
	})
}

// unwatched lists the cameras that nobody has, if it falls to this worker to say so.
func (w *worker) unwatched() []string {
	if s := w.member.Status(); w.member.Owns() && s.First {
		return s.Unwatched
	}
	return nil
}

// sweep ends the events that were left open on cameras that this worker has taken, or that nobody has.
// It reports those offline once they have been so for longer than a handover takes.
func (w *worker) sweep(ctx context.Context) {
	publisher, seconds := w.run.outputs.Publisher, map[string]int{}
	for tick := time.Tick(time.Second); ; {
		select {
		case camera := <-w.taken:
			own := func() bool { return w.has(camera) && w.member.Owns() || slices.Contains(w.unwatched(), camera) }
			if own() && publisher.EndLeftOpen(ctx, camera, own) != nil || !own() && w.has(camera) {
				w.retake(camera)
			}
		case <-tick:
			before := seconds
			seconds = map[string]int{}
			for _, camera := range w.unwatched() {
				if seconds[camera] = before[camera] + 1; seconds[camera] == 3 {
					w.run.watcher.Tell(event.Status{Camera: camera, State: event.Offline, Reason: "unwatched", Detail: pipeline.NoRoom})
					w.retake(camera)
				}
			}
		case <-ctx.Done():
			return
		}
	}
}
