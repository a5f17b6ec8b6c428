package notify

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"tubelet/event"
)

// receiver answers with the given codes and then 200, and passes on what it was sent.
func receiver(t *testing.T, codes ...int) (url string, posts <-chan string) {
	seen, answers := make(chan string, 100), make(chan int, len(codes))
	for _, code := range codes {
		answers <- code
	}
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var n Notice
		if json.Unmarshal(body, &n) == nil {
			body = []byte(n.Type + " " + n.Event.Action)
		}
		seen <- strings.TrimSpace(fmt.Sprintf("%s %s %s", body, r.Header.Get("Authorization"), r.Header.Get("Click")))
		select {
		case code := <-answers:
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(code)
		default:
		}
	}))
	t.Cleanup(s.Close)
	return s.URL + "/secret-topic", seen
}

func TestStartsArePostedInOrderWithRetries(t *testing.T) {
	busy, busyPosts := receiver(t, 503, 429)
	moved, movedPosts := receiver(t, 302)
	phone, phonePosts := receiver(t)
	var log bytes.Buffer
	n := New([]Target{
		{URL: busy, Cameras: []string{"hall"}},
		{URL: moved, Cameras: []string{"hall"}},
		{URL: phone, Format: "ntfy", Token: "key", Actions: []string{"chute\nà terre"}},
	}, "", slog.New(slog.NewTextHandler(&log, nil)))
	at := time.Date(2027, 1, 2, 8, 15, 0, 0, time.Local)
	n.Event(event.Event{Type: event.Start, Camera: "hall", Action: "a"})
	n.Event(event.Event{Type: event.End, Camera: "hall", Action: "a"})
	n.Event(event.Event{Type: event.Start, Camera: "yard", Action: "chute\nà terre", StartedAt: at, Clip: "https://home.example/1.mp4"})
	n.Event(event.Event{Type: event.Start, Camera: "hall", Action: "b"})
	n.Close(t.Context())

	for posts, want := range map[<-chan string][]string{
		busyPosts:  {"start a", "start a", "start a", "start b"},
		movedPosts: {"start a", "start b"},
		phonePosts: {"chute\nà terre on yard at 2027-01-02 08:15:00 Bearer key https://home.example/1.mp4"},
	} {
		var got []string
		for len(posts) > 0 {
			got = append(got, <-posts)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if said := log.String(); strings.Count(said, "\n") != 2 || !strings.Contains(said, "refused it (302)") || strings.Contains(said, "secret") {
		t.Errorf("log: %s", said)
	}
}

func TestNoticesOutlastARestart(t *testing.T) {
	url, posts := receiver(t)
	targets, dir, log := []Target{{URL: url}}, t.TempDir(), slog.New(slog.DiscardHandler)
	n := New(targets, dir, log)
	n.stop() // as if nothing could be sent before the end
	n.Event(event.Event{Type: event.Start, Action: "stale", At: time.Now().Add(-2 * patience)})
	n.Event(event.Event{Type: event.Start, Action: "a", At: time.Now()})
	n.Event(event.Event{Type: event.Start, Action: "b", At: time.Now()})
	n.Close(t.Context())
	for range 2 {
		New(targets, dir, log).Close(t.Context())
	}
	if len(posts) != 2 || <-posts != "start a" || <-posts != "start b" {
		t.Error("the notices of the last day were not each sent once, in order")
	}
}

func TestErrorsDoNotHoldTheURL(t *testing.T) {
	s := httptest.NewServer(nil)
	s.Close()
	if err := (Target{URL: s.URL + "/secret?key=secret"}).Post(t.Context(), Notice{}); err == nil || strings.Contains(err.Error(), "secret") {
		t.Error(err)
	}
}

func TestOnlyOutagesThatLastArePosted(t *testing.T) {
	for name, c := range map[string]struct {
		down func(second int) bool
		want []string
	}{
		"a short cut":       {func(s int) bool { return s > 10 && s <= 60 }, nil},
		"a long one":        {func(s int) bool { return s > 10 && s <= 200 }, []string{"outage 70", "recovery 260"}},
		"a flapping camera": {func(s int) bool { return s%4 != 0 }, []string{"outage 118"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			queue, start := make(chan pending, 100), time.Now()
			n := &Notifier{targets: []Target{{Outage: time.Minute}}, queues: []chan pending{queue}}
			for second := 1; second <= 600; second++ {
				time.Sleep(time.Second)
				n.Review([]Part{{Name: "NATS"}, {Name: "Camera hall", Fault: map[bool]string{true: "silent"}[c.down(second)]}})
			}
			var got []string
			for len(queue) > 0 {
				notice := <-queue
				got = append(got, fmt.Sprint(notice.Type, " ", notice.At.Sub(start).Seconds()))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		})
	}
}
