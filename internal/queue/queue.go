// Package queue stands between those who must never wait and something that can be slow, fail or hang.
package queue

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// ErrShed is why an item is given up when too many wait.
var ErrShed = errors.New("too many were waiting")

// Options sets up a queue. Only Size and Deliver are required.
type Options[T any] struct {
	// Size is how many items may wait. Beyond that the oldest goes.
	Size int
	// Expendable items go before any others do.
	Expendable func(T) bool
	// Deliver takes the items in order, one at a time. It is tried again after an error that is not backoff.Permanent.
	Deliver func(context.Context, T) error
	// RetryFor is how long one item is tried for, and MaxPause the longest time between tries. Defaults: for ever, and 2s.
	RetryFor, MaxPause time.Duration
	// OnRetry is told of an item's first failure.
	OnRetry func(error)
	// OnDone is told of each item that was delivered or, with an error, given up. Those left at Close are neither.
	OnDone func(T, error)
}

// Stats is how a queue is doing.
type Stats struct {
	Waiting int `json:"waiting"`
	Shed    int `json:"shed"`
	// Busy is how long the item under way has taken so far.
	Busy time.Duration `json:"-"`
}

// Queue is a bounded queue with a goroutine that empties it. Its methods may be called from any goroutine.
type Queue[T any] struct {
	options Options[T]
	stop    context.CancelFunc
	wake    chan struct{}

	mu               sync.Mutex
	items            []T
	pushed, finished int
	progress         chan struct{} // closed and replaced when an item is finished
	began            time.Time     // of the item under way, if there is one
	shed             int
}

// New starts a queue, which must be closed.
func New[T any](o Options[T]) *Queue[T] {
	ctx, stop := context.WithCancel(context.Background())
	q := &Queue[T]{options: o, stop: stop, wake: make(chan struct{}, 1), progress: make(chan struct{})}
	go q.run(ctx)
	return q
}

// Each starts a queue for a receiver that cannot fail.
func Each[T any](size int, receive func(T)) *Queue[T] {
	return New(Options[T]{Size: size, Deliver: Infallible(receive)})
}

// Infallible makes an Options.Deliver of a receiver that cannot fail.
func Infallible[T any](receive func(T)) func(context.Context, T) error {
	return func(_ context.Context, item T) error {
		receive(item)
		return nil
	}
}

// Push never waits.
func (q *Queue[T]) Push(item T) {
	shed, full := q.add(item)
	if full {
		q.finish(shed, ErrShed)
	}
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

func (q *Queue[T]) add(item T) (shed T, full bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.items = append(q.items, item)
	q.pushed++
	if len(q.items) <= q.options.Size {
		return shed, false
	}
	oldest := 0
	if q.options.Expendable != nil {
		oldest = max(slices.IndexFunc(q.items, q.options.Expendable), 0)
	}
	shed = q.items[oldest]
	q.items = slices.Delete(q.items, oldest, oldest+1)
	q.shed++
	return shed, true
}

// Stats never waits.
func (q *Queue[T]) Stats() Stats {
	q.mu.Lock()
	defer q.mu.Unlock()
	s := Stats{Waiting: q.pushed - q.finished, Shed: q.shed}
	if !q.began.IsZero() {
		s.Busy = time.Since(q.began)
	}
	return s
}

// Flush waits until as many items are finished as have been pushed by now, or ctx ends.
func (q *Queue[T]) Flush(ctx context.Context) {
	q.mu.Lock()
	defer q.mu.Unlock()
	goal := q.pushed
	for q.finished < goal && ctx.Err() == nil {
		progress := q.progress
		q.mu.Unlock()
		select {
		case <-progress:
		case <-ctx.Done():
		}
		q.mu.Lock()
	}
}

// Close flushes the queue and stops it. It does not wait for a delivery that hangs.
func (q *Queue[T]) Close(ctx context.Context) {
	q.Flush(ctx)
	q.stop()
}

func (q *Queue[T]) run(ctx context.Context) {
	for ctx.Err() == nil {
		item, found := q.take()
		if !found {
			select {
			case <-q.wake:
			case <-ctx.Done():
			}
			continue
		}
		err := q.deliver(ctx, item)
		if err == nil || ctx.Err() == nil {
			q.finish(item, err)
		}
	}
}

func (q *Queue[T]) take() (item T, found bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.began = time.Time{}
	if len(q.items) == 0 {
		return item, false
	}
	item = q.items[0]
	clear(q.items[:1])
	q.items = q.items[1:]
	q.began = time.Now()
	return item, true
}

func (q *Queue[T]) deliver(ctx context.Context, item T) error {
	try := func() (struct{}, error) { return struct{}{}, q.options.Deliver(ctx, item) }
	failures := 0
	onFailure := func(err error, _ time.Duration) {
		failures++
		if failures == 1 && q.options.OnRetry != nil {
			q.options.OnRetry(err)
		}
	}
	pauses := &backoff.ExponentialBackOff{
		InitialInterval: time.Second / 2, Multiplier: 2, MaxInterval: cmp.Or(q.options.MaxPause, 2*time.Second), RandomizationFactor: 0.3,
	}
	_, err := backoff.Retry(ctx, try, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(q.options.RetryFor), backoff.WithNotify(onFailure))
	return err
}

func (q *Queue[T]) finish(item T, err error) {
	if q.options.OnDone != nil {
		q.options.OnDone(item, err)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.finished++
	close(q.progress)
	q.progress = make(chan struct{})
}
