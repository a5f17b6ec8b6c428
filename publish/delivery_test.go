package publish_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"tubelet/publish"
)

// forgetfulStream has the shortest duplicate window that a server allows, so
// that only the publisher can prevent a second copy.
func forgetfulStream(t *testing.T, b *broker) (forget func()) {
	createStream(t, b.url, jetstream.StreamConfig{Name: "TUBELET", Subjects: []string{"tubelet.>"}, Duplicates: 100 * time.Millisecond})
	return func() { time.Sleep(500 * time.Millisecond) }
}

func TestOutages(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	b.stop()
	var log logBook
	p := open(t, publish.Options{URL: b.url, Dir: t.TempDir(), Logger: log.logger()})
	wantError(t, p.Health().Broker, "nothing listens at "+b.url)
	send(t, p, "a.start", "a.1", "b.start", "a.end")
	b.start()
	delivered(t, p)

	b.stop()
	eventually(t, "an idle publisher sees the outage", func() bool { return p.Health().Broker != nil })
	send(t, p, "c.start", "b.end", "c.end")
	b.start()
	finish(t, p)

	wantStored(t, b.url, "a.start", "a.1", "b.start", "a.end", "c.start", "b.end", "c.end")
	if n := log.count("takes events again"); n != 2 {
		t.Errorf("logged %d recoveries, want 2", n)
	}
}

func TestOutageIsLoggedOnce(t *testing.T) {
	t.Parallel()
	proxy := startProxy(t, startBroker(t))
	proxy.refuse.Store(true)
	var log logBook
	open(t, publish.Options{URL: proxy.url, Dir: t.TempDir(), Logger: log.logger()})
	eventually(t, "it has tried six times", func() bool { return proxy.dials.Load() >= 6 })
	if n := log.count("\n"); n != 1 {
		t.Errorf("logged %d lines, want 1", n)
	}
}

func TestLostAck(t *testing.T) {
	t.Parallel()
	for _, restart := range []bool{false, true} {
		t.Run(fmt.Sprint("restart=", restart), func(t *testing.T) {
			t.Parallel()
			b := startBroker(t)
			forget := forgetfulStream(t, b)
			proxy := startProxy(t, b)
			o := publish.Options{URL: proxy.url, Dir: t.TempDir()}
			p := open(t, o)
			send(t, p, "a.start", "a.end")
			delivered(t, p)

			proxy.loseAck.Store(true)
			send(t, p, "b.start", "b.end")
			eventually(t, "the ack is lost", proxy.refuse.Load)
			// Another writer makes sure that ours is not the last message on its subject.
			other := open(t, publish.Options{URL: b.url})
			send(t, other, "x.start", "x.end")
			finish(t, other)
			forget()
			if restart {
				wantError(t, p.Close(expired()), "2 messages did not reach NATS")
				p = open(t, o)
			}
			proxy.refuse.Store(false)
			finish(t, p)
			wantStored(t, b.url, "a.start", "a.end", "b.start", "x.start", "x.end", "b.end")
		})
	}
}

func TestFullOutboxSheds(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	proxy := startProxy(t, b)
	proxy.refuse.Store(true)
	var log logBook
	o := publish.Options{URL: proxy.url, Dir: t.TempDir(), OutboxSize: 7, Logger: log.logger()}
	p := open(t, o)
	wantShed := func(want publish.Shed) {
		t.Helper()
		if h := p.Health(); h.Shed != want || h.Waiting > o.OutboxSize {
			t.Fatalf("health is %+v, want %+v shed", h, want)
		}
	}
	send(t, p, "a.start", "a.end", "b.start", "b.1", "b.end")
	check(t, p.Status(publish.Status{Camera: "hall", State: publish.Offline}))
	check(t, p.Status(publish.Status{Camera: "hall", State: publish.Online}))
	wantShed(publish.Shed{})
	send(t, p, "c.start")
	wantShed(publish.Shed{Updates: 1})
	send(t, p, "c.end")
	wantShed(publish.Shed{Updates: 1, Statuses: 1})
	send(t, p, "d.start", "d.end")
	wantShed(publish.Shed{Updates: 1, Statuses: 1, Events: 1})
	wantError(t, p.Close(expired()), "7 messages did not reach NATS and wait in the outbox for the next start")
	if log.count("updates=1 statuses=1 events=1") != 1 {
		t.Error("the shedding was not logged")
	}

	o.URL = b.url
	finish(t, open(t, o))
	wantStored(t, b.url, "a.start", "a.end", "c.start", "c.end", "d.start", "d.end")
}

func TestDeletedStreamIsMadeAgain(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	p := open(t, publish.Options{URL: b.url, Dir: t.TempDir()})
	send(t, p, "a.start", "a.end")
	delivered(t, p)
	check(t, client(t, b.url).DeleteStream(t.Context(), "TUBELET"))
	send(t, p, "b.start", "b.end")
	finish(t, p)
	wantStored(t, b.url, "b.start", "b.end")
}

func TestCloseEndsOpenEvents(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	p := open(t, publish.Options{URL: b.url})
	e := event("a.start")
	e.At, e.StartS = time.Now(), new(2.0)
	e.StartedAt = e.At.Add(-1500 * time.Millisecond)
	check(t, p.Event(e))
	finish(t, p)
	finish(t, p)

	wantStored(t, b.url, "a.start", "a.end/shutdown")
	if end := replay(t, publish.Options{URL: b.url}, publish.Filter{})[1]; end.Seq != 1 || !end.EndedAt.Equal(e.At) || *end.EndS != 3.5 {
		t.Errorf("the end is %+v, want it where the event was last seen", end)
	}
	if err := p.Event(event("b.start")); !errors.Is(err, publish.ErrClosed) {
		t.Errorf("after Close, got %v", err)
	}
}

func TestManyGoroutinesAndRuns(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	t.Run("runs", func(t *testing.T) {
		for range 3 {
			t.Run("run", func(t *testing.T) {
				t.Parallel()
				p := open(t, publish.Options{URL: b.url})
				var cameras sync.WaitGroup
				for range 20 {
					cameras.Go(func() {
						id := publish.NewID()
						p.Scores(publish.Scores{Camera: "hall"})
						if err := errors.Join(p.Event(event(id+".start")), p.Event(event(id+".1")), p.Event(event(id+".end"))); err != nil {
							t.Error(err)
						}
					})
				}
				cameras.Wait()
				finish(t, p)
			})
		}
	})
	byID := map[string][]publish.EventType{}
	for _, e := range replay(t, publish.Options{URL: b.url}, publish.Filter{}) {
		byID[e.ID] = append(byID[e.ID], e.Type)
	}
	if len(byID) != 60 {
		t.Errorf("the stream holds %d events, want 60", len(byID))
	}
	for id, types := range byID {
		if !slices.Equal(types, []publish.EventType{publish.Start, publish.Update, publish.End}) {
			t.Errorf("event %s has %v", id, types)
		}
	}
}

func TestDurableConsumerMissesNothing(t *testing.T) {
	t.Parallel()
	o := publish.Options{Dir: t.TempDir(), Listen: anyPort}
	p := open(t, o)
	next := func() string {
		consumer := must(client(t, p.URL()).CreateOrUpdateConsumer(t.Context(), "TUBELET",
			jetstream.ConsumerConfig{Durable: "alarm", FilterSubject: "tubelet.event.*.fall.start"}))
		m := must(consumer.Next(jetstream.FetchMaxWait(testTimeout)))
		check(t, m.DoubleAck(t.Context()))
		return m.Headers().Get(jetstream.MsgIDHeader)
	}
	send(t, p, "a.start", "a.end", "b.start", "b.end")
	got := []string{next()}
	finish(t, p)
	p = open(t, o)
	send(t, p, "c.start")
	if got = append(got, next(), next()); !slices.Equal(got, []string{"a.start", "b.start", "c.start"}) {
		t.Errorf("the consumer got %v", got)
	}
}
