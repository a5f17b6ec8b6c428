package publish_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"tubelet/publish"
)

func TestReplay(t *testing.T) {
	t.Parallel()
	p := open(t, publish.Options{Dir: t.TempDir(), Listen: anyPort})
	o := publish.Options{Listen: strings.TrimPrefix(p.URL(), "nats://"), Logger: slog.New(slog.DiscardHandler)}
	start := func(id, camera, action string) {
		check(t, p.Event(publish.Event{ID: id, Type: publish.Start, Camera: camera, Action: action}))
		delivered(t, p)
	}
	start("a", "lobby.1", "fall")
	must(client(t, p.URL()).Publish(t.Context(), "tubelet.event.hall.fall.start", []byte("junk")))
	since := time.Now()
	start("b", "hall", "fall")
	start("c", "hall", "Riding a bike")
	check(t, p.Status(publish.Status{Camera: "hall", State: publish.Online}))
	delivered(t, p)

	for f, want := range map[publish.Filter][]string{
		{}:                                 {"a.start", "b.start", "c.start"},
		{Camera: "lobby.1"}:                {"a.start"},
		{Action: "riding a bike"}:          {"c.start"},
		{Camera: "hall", Action: "fall"}:   {"b.start"},
		{Camera: "yard"}:                   nil,
		{Since: since}:                     {"b.start", "c.start"},
		{Since: time.Now().Add(time.Hour)}: nil,
	} {
		if got := names(replay(t, o, f)...); !slices.Equal(got, want) {
			t.Errorf("filter %+v gave %v, want %v", f, got, want)
		}
	}

	enough := errors.New("enough")
	err := publish.Follow(t.Context(), o, publish.Filter{Replay: true}, func(_ publish.Event, raw []byte) error {
		if !strings.HasPrefix(string(raw), `{"id":"a",`) {
			t.Errorf("the raw event is %s", raw)
		}
		return enough
	})
	if !errors.Is(err, enough) {
		t.Errorf("got %v, want the handler's error", err)
	}
}

func TestFollowNewEventsAcrossAnOutage(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	p := open(t, publish.Options{URL: b.url})
	send(t, p, "old.start", "old.end")
	delivered(t, p)

	ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
	defer cancel()
	events := make(chan publish.Event, 10)
	var err error
	go func(o publish.Options) {
		defer close(events)
		err = publish.Follow(ctx, o, publish.Filter{}, func(e publish.Event, _ []byte) error {
			events <- e
			return nil
		})
	}(publish.Options{URL: b.url})
	stream := must(client(t, b.url).Stream(ctx, "TUBELET"))
	eventually(t, "it follows", func() bool { return must(stream.Info(ctx)).State.Consumers > 0 })

	send(t, p, "a.start")
	first := <-events
	b.stop()
	send(t, p, "a.end")
	b.start()
	if got := names(first, <-events); !slices.Equal(got, []string{"a.start", "a.end"}) {
		t.Errorf("got %v", got)
	}
	cancel()
	if extra, ok := <-events; ok {
		t.Fatalf("also got %+v", extra)
	}
	check(t, err)
}

func TestFollowSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	follow := func(o publish.Options, f publish.Filter) error {
		return publish.Follow(t.Context(), o, f, func(publish.Event, []byte) error { return nil })
	}
	wantError(t, follow(publish.Options{URL: b.url}, publish.Filter{}), "has no stream TUBELET")
	finish(t, open(t, publish.Options{URL: b.url}))
	wantError(t, follow(publish.Options{URL: b.url, Prefix: "home"}, publish.Filter{}), "stores no events under home")
	wantError(t, follow(publish.Options{URL: b.url}, publish.Filter{Camera: "*"}), "give it a letter or a digit")
	b.stop()
	wantError(t, follow(publish.Options{URL: b.url}, publish.Filter{}), `start "tubelet run"`)
}
