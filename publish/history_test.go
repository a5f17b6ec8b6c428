package publish

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// filled returns a shared publisher on a server of its own, whose stream has so many events, of three
// cameras in turn, and last one that is open. A rare camera has only the first.
func filled(tb testing.TB, events int) *Publisher {
	check := func(err error) {
		if tb.Helper(); err != nil {
			tb.Fatal(err)
		}
	}
	s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: tb.TempDir(), NoSigs: true})
	check(err)
	s.Start()
	tb.Cleanup(s.Shutdown)
	s.ReadyForConnections(time.Minute)
	p, err := Open(tb.Context(), Options{URL: s.ClientURL(), Shared: true, MaxBytes: 4 << 30})
	check(err)
	tb.Cleanup(func() { _ = p.Close(tb.Context()) })
	js, err := Connect(tb.Context(), p.options)
	check(err)
	for n := range events + 1 {
		e := Event{ID: NewID(), Camera: fmt.Sprint("camera ", n%3), Action: "fall", Peak: float64(n)}
		if n == 0 {
			e.Camera = "rare"
		}
		for seq, phase := range []EventType{Start, Update, End} {
			if e.Type, e.Seq = phase, seq; n < events || phase != End {
				m, _ := eventMessage(e)
				_, err := js.PublishMsgAsync(m.forNATS(DefaultPrefix))
				check(err)
			}
		}
		if n%500 == 0 || n == events {
			<-js.PublishAsyncComplete()
		}
	}
	return p
}

func TestHistoryPagesBackThroughEveryEventOnce(t *testing.T) {
	const events = 1000
	began, p := time.Now(), filled(t, events)
	for _, c := range []struct {
		Query
		keep func(n int) bool
	}{
		{Query{}, func(int) bool { return true }},
		{Query{Camera: "Camera 1", Action: "fall", Since: began, Until: began.Add(time.Hour)}, func(n int) bool { return n%3 == 1 }},
		{Query{Camera: "rare"}, func(n int) bool { return n == 0 }},
		{Query{Action: "fight"}, func(int) bool { return false }},
		{Query{Since: time.Now()}, func(int) bool { return false }},
		{Query{Until: began}, func(int) bool { return false }},
	} {
		var got, want []int
		for c.Limit = 170; ; {
			page, err := p.History(t.Context(), c.Query)
			if err != nil {
				t.Fatal(err)
			}
			for _, e := range page.Events {
				if got = append(got, int(e.Peak)); (e.Type == Start) != (e.Peak == events) {
					t.Errorf("%+v", e)
				}
			}
			if c.Before = page.Next; c.Before == 0 {
				break
			}
		}
		for n := events; n >= 0; n-- {
			if c.keep(n) {
				want = append(want, n)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%+v: got %d events, want %d", c.Query, len(got), len(want))
		}
	}
}

func BenchmarkHistory(b *testing.B) {
	for _, events := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(events), func(b *testing.B) {
			p := filled(b, events)
			for name, q := range map[string]Query{"newest": {}, "camera": {Camera: "camera 1"}, "rare": {Camera: "rare"}, "old": {Before: 3000}} {
				b.Run(name, func(b *testing.B) {
					for q.Limit = 50; b.Loop(); {
						if page, err := p.History(b.Context(), q); err != nil || len(page.Events) == 0 {
							b.Fatal(err)
						}
					}
				})
			}
		})
	}
}
