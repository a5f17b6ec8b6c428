package queue_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cenkalti/backoff/v5"

	"tubelet/internal/queue"
)

func TestAHungReceiverCostsOnlyTheLeastValuableItems(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got []int
		q := queue.New(queue.Options[int]{
			Size: 3, Expendable: func(n int) bool { return n%2 == 0 },
			Deliver: func(_ context.Context, n int) error {
				time.Sleep(time.Hour)
				got = append(got, n)
				return nil
			},
		})
		for n := range 10 {
			q.Push(n)
			time.Sleep(time.Second)
		}
		if s := q.Stats(); s.Waiting != 4 || s.Shed != 6 || s.Busy != 10*time.Second {
			t.Errorf("%+v", s)
		}
		q.Close(t.Context())
		if want := []int{0, 5, 7, 9}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestFailuresAreTriedAgainForATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		var story []string
		q := queue.New(queue.Options[string]{
			Size: 10, RetryFor: time.Minute,
			Deliver: func(_ context.Context, item string) error {
				switch {
				case item == "refused":
					return backoff.Permanent(errors.New("no"))
				case item == "never" || time.Since(began) < 30*time.Second:
					return errors.New("busy")
				}
				return nil
			},
			OnRetry: func(err error) { story = append(story, "retry") },
			OnDone:  func(item string, err error) { story = append(story, fmt.Sprint(item, " ", err)) },
		})
		for _, item := range []string{"late", "refused", "never", "last"} {
			q.Push(item)
		}
		q.Close(t.Context())
		want := []string{"retry", "late <nil>", "refused no", "retry", "never busy", "last <nil>"}
		if !slices.Equal(story, want) {
			t.Errorf("got %q, want %q", story, want)
		}
	})
}

func TestCloseDoesNotWaitForAHungReceiver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hung := make(chan int)
		defer close(hung)
		q := queue.Each(1, func(int) { <-hung })
		q.Push(1)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		began := time.Now()
		q.Close(ctx)
		if time.Since(began) != time.Second {
			t.Error(time.Since(began))
		}
	})
}

func TestEachItemIsDeliveredInOrderOrCountedAsShed(t *testing.T) {
	for seed := range uint64(20) {
		synctest.Test(t, func(t *testing.T) {
			pause := func(r *rand.Rand) { time.Sleep(time.Duration(r.IntN(5)) * time.Millisecond) }
			const senders, each = 3, 50
			got := map[int][]int{}
			receiver := rand.New(rand.NewPCG(seed, senders))
			q := queue.Each(int(seed)+1, func(n int) {
				pause(receiver)
				got[n/each] = append(got[n/each], n)
			})
			var wg sync.WaitGroup
			for sender := range senders {
				wg.Go(func() {
					r := rand.New(rand.NewPCG(seed, uint64(sender)))
					for n := range each {
						q.Push(sender*each + n)
						pause(r)
					}
				})
			}
			wg.Wait()
			q.Close(t.Context())
			total := q.Stats().Shed
			for _, items := range got {
				total += len(items)
				if !slices.IsSorted(items) {
					t.Errorf("seed %d: %v", seed, items)
				}
			}
			if total != senders*each {
				t.Errorf("seed %d: %d items are accounted for", seed, total)
			}
		})
	}
}
