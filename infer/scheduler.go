package infer

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"tubelet/clipper"
)

const (
	// deadline is how long a batch should take at most, as its first clip waits for its last.
	deadline = 100 * time.Millisecond
	// maxBatch is the most clips that a lane gathers, and maxTurn the most that a source brings.
	// Reading the weights is already a small part of such a batch.
	maxBatch = 6
	maxTurn  = 4
)

// Scheduler runs the clips of many sources on one model. Sources take turns in the order in which they
// became ready, and each lane runs those that are ready as one batch. No clip waits for company.
type Scheduler struct {
	model Model
	queue chan *turn
	busy  atomic.Int64
}

// turn is a source's place in the queue. Its clips are chosen only when a lane is free for them.
type turn struct {
	jobs     chan []Job // closed if the source has gone
	readings chan []Reading
}

// Result is a clip and what the model saw in it.
type Result struct {
	Clip clipper.Clip
	// Readings has one for each of the clip's views.
	Readings []Reading
	// Shed counts the source's frames that were dropped so far, and Work what the others cost.
	Shed int
	Work Work
}

// NewScheduler returns a scheduler, which serves sources while Run runs.
func NewScheduler(m Model) *Scheduler { return &Scheduler{model: m, queue: make(chan *turn)} }

// Busy is the time that all lanes together have spent in the model.
func (s *Scheduler) Busy() time.Duration { return time.Duration(s.busy.Load()) }

// Run works with up to the given number of batches at once, until ctx ends.
func (s *Scheduler) Run(ctx context.Context, lanes int) {
	var wg sync.WaitGroup
	for range lanes {
		wg.Go(func() { s.lane(ctx) })
	}
	wg.Wait()
}

func (s *Scheduler) lane(ctx context.Context) {
	perClip := deadline
	for {
		var next *turn
		select {
		case next = <-s.queue:
		case <-ctx.Done():
			return
		}
		var turns []*turn
		var counts []int
		var batch []Job
		for next != nil {
			jobs := <-next.jobs
			turns, counts, batch, next = append(turns, next), append(counts, len(jobs)), append(batch, jobs...), nil
			if len(batch) < maxBatch && time.Duration(len(batch)+1)*perClip <= deadline {
				select {
				case next = <-s.queue:
				default:
				}
			}
		}
		if len(batch) == 0 {
			continue
		}
		start := time.Now()
		readings := s.model.Run(batch)
		s.busy.Add(int64(time.Since(start)))
		perClip += (time.Since(start)/time.Duration(len(batch)) - perClip) / 4
		for i, t := range turns {
			t.readings <- readings[:counts[i]]
			readings = readings[counts[i]:]
		}
	}
}

// Serve runs one source's clips until in is closed or ctx ends. It does not close out. A live source
// never holds up in: it sheds the clips that have waited too long.
func (s *Scheduler) Serve(ctx context.Context, in <-chan clipper.Clip, live bool, out chan<- Result) error {
	views, waiting := views{model: s.model}, backlog{live: live, afresh: s.model.Input().Stateless}
	t := &turn{make(chan []Job), make(chan []Reading, 1)}
	defer close(t.jobs)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	// Waiting senders are served in order, so a goroutine keeps the place while clips go on coming.
	called := make(chan struct{}, 1)
	join := func() {
		select {
		case s.queue <- t:
			called <- struct{}{}
		case <-ctx.Done():
		}
	}
	var running []clipper.Clip
	queued := false
	for in != nil || queued || len(waiting.clips) > 0 {
		if !queued && len(waiting.clips) > 0 {
			queued = true
			go join()
		}
		accept := in
		if !live && len(waiting.clips) >= maxTurn {
			accept = nil
		}
		select {
		case c, ok := <-accept:
			if !ok {
				in = nil
				break
			}
			waiting.add(c, time.Now())
		case <-called:
			running = waiting.take(maxTurn, time.Now())
			t.jobs <- views.jobs(running)
		case readings := <-t.readings:
			for i, r := range views.sort(readings) {
				select {
				case out <- Result{running[i], r, waiting.shed, views.work}:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
			queued, running = false, nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
