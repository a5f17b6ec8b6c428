package site

import (
	"slices"
	"time"

	"tubelet/event"
)

// handoverSeconds is longer than a camera has no owner in a handover.
const handoverSeconds = 3

// retake queues a camera in a second, by when an owner that stopped in good order has ended its own events.
func (w *worker) retake(camera string) {
	time.AfterFunc(time.Second, func() {
		select {
		case w.taken <- camera:
		case <-w.life.Done():
		}
	})
}

// unwatched lists the cameras that nobody has, if it falls to this worker to say so.
func (w *worker) unwatched() []string {
	status := w.status()
	if !w.owns() || !status.First {
		return nil
	}
	return status.Unwatched
}

// sweep ends the events that were left open on cameras that this worker has taken, or that nobody has.
// It reports those offline once they have been so for longer than a handover takes.
func (w *worker) sweep() {
	tick := time.Tick(time.Second)
	seconds := map[string]int{} // for which each has been unwatched
	for {
		select {
		case camera := <-w.taken:
			w.endLeftOpen(camera)
		case <-tick:
			before := seconds
			seconds = map[string]int{}
			for _, camera := range w.unwatched() {
				seconds[camera] = before[camera] + 1
				if seconds[camera] == handoverSeconds {
					w.site.publishStatus(event.Status{Camera: camera, State: event.Offline, Reason: "unwatched", Detail: noRoom})
					w.retake(camera)
				}
			}
		case <-w.life.Done():
			return
		}
	}
}

func (w *worker) endLeftOpen(camera string) {
	assigned := func() bool { return w.site.State().share.assigned(camera) }
	own := func() bool { return assigned() && w.owns() || slices.Contains(w.unwatched(), camera) }
	var err error
	if own() {
		err = w.site.Publisher().EndLeftOpen(w.life, camera, own)
	}
	if err != nil || !own() && assigned() {
		w.retake(camera)
	}
}
