package infer

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// deadline is how long a batch should take at most, as its first clip waits for its last.
	deadline = 100 * time.Millisecond
	// maxBatch is the most clips that a lane gathers, and maxTurn the most that a source brings.
	// Reading the weights is already a small part of such a batch.
	maxBatch = 6
	maxTurn  = 4
)

// Priority says whose turn is next. Work waits for as long as any of a higher priority does.
type Priority int

// The priorities, highest first.
const (
	Confirmation Priority = iota // a second look at something that may become an event
	Live                         // the clips of live cameras
	Detection                    // finding people
	Background                   // files, teaching and indexing
	priorities
)

// ErrStopped is returned to those who wait for a scheduler whose Run has ended.
var ErrStopped = errors.New("the model has been closed")

// Scheduler shares the cores among the clips of many sources, and other work. Sources of one priority take
// turns in the order in which they became ready, and each lane runs those that are ready as one batch. No
// clip waits for company.
type Scheduler struct {
	model   Model
	queues  [priorities]chan *turn
	stopped chan struct{}
	busy    atomic.Int64
}

// turn is a place in a queue. Its clips are chosen only when a lane is free for them.
type turn struct {
	jobs     chan []Job // closed if there are none to come
	readings chan []Reading
}

func newTurn() *turn { return &turn{jobs: make(chan []Job), readings: make(chan []Reading, 1)} }

// NewScheduler returns a scheduler, which serves sources while Run runs.
func NewScheduler(m Model) *Scheduler {
	s := &Scheduler{model: m, stopped: make(chan struct{})}
	for p := range s.queues {
		s.queues[p] = make(chan *turn)
	}
	return s
}

// Busy is the time that all lanes together have spent at work.
func (s *Scheduler) Busy() time.Duration { return time.Duration(s.busy.Load()) }

// Run works with up to the given number of batches at once, until ctx ends. It may be called once.
func (s *Scheduler) Run(ctx context.Context, lanes int) {
	defer close(s.stopped)
	var wg sync.WaitGroup
	for range lanes {
		wg.Go(func() { s.lane(ctx) })
	}
	wg.Wait()
}

// Do calls work once a lane is free for it, and keeps that lane meanwhile. It is for what is not a clip
// of a stream, such as a pass of another model.
func (s *Scheduler) Do(ctx context.Context, p Priority, work func()) error {
	t := newTurn()
	if err := s.await(ctx, p, t); err != nil {
		return err
	}
	defer close(t.jobs) // the lane waits for them
	start := time.Now()
	work()
	s.busy.Add(int64(time.Since(start)))
	return nil
}

// await returns when a lane has taken the turn. Waiting senders are served in order.
func (s *Scheduler) await(ctx context.Context, p Priority, t *turn) error {
	select {
	case s.queues[p] <- t:
		return nil
	case <-s.stopped:
		return ErrStopped
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Scheduler) lane(ctx context.Context) {
	perClip := deadline
	for ctx.Err() == nil {
		first, priority := s.next(ctx)
		if first == nil {
			return
		}
		b := s.gather(first, priority, perClip)
		var readings []Reading
		if len(b.jobs) > 0 {
			start := time.Now()
			readings = s.model.Run(b.jobs)
			took := time.Since(start)
			s.busy.Add(int64(took))
			perClip += (took/time.Duration(len(b.jobs)) - perClip) / 4
		}
		for i, t := range b.turns {
			t.readings <- readings[:b.counts[i]]
			readings = readings[b.counts[i]:]
		}
	}
}

// next waits for the most urgent turn. It returns nil once ctx ends.
func (s *Scheduler) next(ctx context.Context) (*turn, Priority) {
	for p := range priorities {
		if t := s.waiting(p); t != nil {
			return t, p
		}
	}
	select {
	case t := <-s.queues[Confirmation]:
		return t, Confirmation
	case t := <-s.queues[Live]:
		return t, Live
	case t := <-s.queues[Detection]:
		return t, Detection
	case t := <-s.queues[Background]:
		return t, Background
	case <-ctx.Done():
		return nil, 0
	}
}

// waiting takes the first turn of a priority, if there is one.
func (s *Scheduler) waiting(p Priority) *turn {
	select {
	case t := <-s.queues[p]:
		return t
	default:
		return nil
	}
}

// batch is the jobs of some turns, and how many each brought.
type batch struct {
	jobs   []Job
	turns  []*turn
	counts []int
}

// gather adds to a turn others of its priority that are waiting, for as long as the batch stays quick.
func (s *Scheduler) gather(t *turn, p Priority, perClip time.Duration) (b batch) {
	for t != nil {
		jobs, wanted := <-t.jobs
		if !wanted { // the lane may have been kept for long, so something more urgent may be waiting
			break
		}
		b.jobs = append(b.jobs, jobs...)
		b.turns = append(b.turns, t)
		b.counts = append(b.counts, len(jobs))
		if len(b.jobs) >= maxBatch || time.Duration(len(b.jobs)+1)*perClip > deadline {
			break
		}
		t = s.waiting(p)
	}
	return b
}
