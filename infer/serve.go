package infer

import (
	"context"
	"time"

	"tubelet/clipper"
)

// Result is a clip and what the model saw in it.
type Result struct {
	Clip clipper.Clip
	// Readings has one for each of the clip's views.
	Readings []Reading
	// Shed counts the source's frames that were dropped so far, and Work what the others cost.
	Shed int
	Work Work
}

// Serve runs one source's clips until in is closed or ctx ends. It does not close out. A live source
// never holds up in: it sheds the clips that have waited too long. Any other has the priority Background.
func (s *Scheduler) Serve(ctx context.Context, in <-chan clipper.Clip, live bool, out chan<- Result) error {
	priority := Background
	if live {
		priority = Live
	}
	views := viewStates{model: s.model}
	waiting := backlog{live: live, stateless: s.model.Input().Stateless}
	t := newTurn()
	defer close(t.jobs)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	called := make(chan error, 1)
	var running []clipper.Clip
	queued := false
	for in != nil || queued || len(waiting.clips) > 0 {
		if !queued && len(waiting.clips) > 0 {
			queued = true
			// A goroutine keeps the place in the queue while clips go on coming.
			go func() { called <- s.await(ctx, priority, t) }()
		}
		accept := in
		if !live && len(waiting.clips) >= maxTurn {
			accept = nil
		}
		select {
		case c, more := <-accept:
			if more {
				waiting.add(c, time.Now())
			} else {
				in = nil
			}
		case err := <-called:
			if err != nil {
				return err
			}
			running = waiting.take(maxTurn, time.Now())
			t.jobs <- views.jobs(running)
		case readings := <-t.readings:
			for i, ofClip := range views.byClip(readings) {
				select {
				case out <- Result{running[i], ofClip, waiting.shed, views.work}:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
			queued = false
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
