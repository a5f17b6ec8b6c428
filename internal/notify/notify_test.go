package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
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

func start(log *slog.Logger, dir string, targets ...Target) *Notifier {
	n := New(log)
	n.Configure(Settings{Targets: targets, Dir: dir})
	return n
}

var silent = slog.New(slog.DiscardHandler)

func TestStartsArePostedInOrderWithRetries(t *testing.T) {
	busy, busyPosts := receiver(t, 503, 429)
	moved, movedPosts := receiver(t, 302)
	phone, phonePosts := receiver(t)
	var log bytes.Buffer
	n := start(slog.New(slog.NewTextHandler(&log, nil)), "", []Target{
		{URL: busy, Cameras: []string{"hall"}},
		{URL: moved, Cameras: []string{"hall"}},
		{URL: phone, Format: "ntfy", Token: "key", Actions: []string{"chute\nà terre"}},
	}...)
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
	url, posts := receiver(t, 503, 503)
	targets := []Target{{URL: url, Token: "first"}, {URL: url, Token: "second", Actions: []string{"b"}}}
	dir := t.TempDir()
	n := start(silent, dir, targets...)
	n.Event(event.Event{Type: event.Start, Action: "stale", At: time.Now().Add(-2 * retryFor)})
	n.Event(event.Event{Type: event.Start, Action: "a", At: time.Now()})
	n.Event(event.Event{Type: event.Start, Action: "b", At: time.Now()})
	<-posts
	<-posts
	now, cancel := context.WithCancel(t.Context())
	cancel()
	n.Close(now)
	for range 2 {
		start(silent, dir, targets...).Close(t.Context())
	}
	got := map[string][]string{}
	for len(posts) > 0 {
		notice, token, _ := strings.Cut(<-posts, " Bearer ")
		got[token] = append(got[token], notice)
	}
	if fmt.Sprint(got) != "map[first:[start a start b] second:[start b]]" {
		t.Errorf("the notices of the last day were not each sent once, in order: %v", got)
	}
}

func TestErrorsDoNotHoldTheURL(t *testing.T) {
	s := httptest.NewServer(nil)
	s.Close()
	if err := (Target{URL: s.URL + "/secret?key=secret"}).Post(t.Context(), Notice{}); err == nil || strings.Contains(err.Error(), "secret") {
		t.Error(err)
	}
}

// network stands in for all targets on a fake clock. It refuses what is sent to the host "down".
type network struct {
	began time.Time
	mu    sync.Mutex
	got   map[string][]string // by host
	texts []string
}

func fakeNetwork(t *testing.T) *network {
	net := &network{began: time.Now(), got: map[string][]string{}}
	client.Transport = net
	t.Cleanup(func() { client.Transport = nil })
	return net
}

func (net *network) RoundTrip(r *http.Request) (*http.Response, error) {
	var n Notice
	err := json.NewDecoder(r.Body).Decode(&n)
	if r.Host == "down" {
		return &http.Response{StatusCode: http.StatusUnauthorized, Body: http.NoBody}, nil
	}
	net.mu.Lock()
	defer net.mu.Unlock()
	net.got[r.Host] = append(net.got[r.Host], fmt.Sprint(n.Type, " ", n.At.Sub(net.began).Seconds()))
	net.texts = append(net.texts, n.Text)
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, err
}

// review runs ten minutes, in which a camera is down for some seconds.
func review(t *testing.T, n *Notifier, down func(second int) (since time.Time, down bool)) {
	for second := 1; second <= 600; second++ {
		time.Sleep(time.Second)
		hall := Part{Name: "Camera hall", Camera: "hall"}
		if since, down := down(second); down {
			hall.Fault, hall.Since = "silent", since
		}
		n.Review([]Part{{Name: "NATS"}, hall})
	}
	n.Close(t.Context())
}

func TestOnlyOutagesThatLastArePosted(t *testing.T) {
	for name, c := range map[string]struct {
		down    func(second int) bool
		unknown time.Duration // how long it takes to notice
		want    []string
	}{
		"a short cut":                       {func(s int) bool { return s > 10 && s <= 60 }, 0, nil},
		"a long one":                        {func(s int) bool { return s > 10 && s <= 200 }, 0, []string{"outage 70", "recovery 260"}},
		"one noticed late":                  {func(s int) bool { return s > 50 && s <= 200 }, 40 * time.Second, []string{"outage 71", "recovery 260"}},
		"one that hangs on each connection": {func(s int) bool { return s%13 >= 11 }, 8 * time.Second, []string{"outage 154"}},
		"a flapping camera":                 {func(s int) bool { return s%4 != 0 }, 0, []string{"outage 118"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			net := fakeNetwork(t)
			review(t, start(silent, "", Target{URL: "http://a", Outage: time.Minute}), func(second int) (time.Time, bool) {
				return time.Now().Add(-c.unknown), c.down(second)
			})
			if !slices.Equal(net.got["a"], c.want) {
				t.Errorf("%s: got %q, want %q", name, net.got["a"], c.want)
			}
		})
	}
}

func TestAnOutageHasOneRecoveryHoweverTheTargetsChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		net := fakeNetwork(t)
		target := func(host string, outage time.Duration, cameras ...string) Target {
			return Target{URL: "http://" + host, Outage: outage * time.Second, Cameras: cameras}
		}
		n := start(silent, "", target("edited", 30), target("removed", 30), target("narrowed", 30))
		review(t, n, func(second int) (time.Time, bool) {
			if second == 100 {
				n.Configure(Settings{Targets: []Target{target("added", 30), target("narrowed", 30, "yard"), target("edited", 10)}})
			}
			return net.began, second <= 200
		})
		want := "map[added:[outage 100 recovery 230] edited:[outage 30 recovery 210] narrowed:[outage 30 recovery 230] removed:[outage 30 change 100 recovery 230]]"
		if got := fmt.Sprint(net.got); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	})
}

func TestACameraThatComesBackStillDownIsReportedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		net := fakeNetwork(t)
		n := start(silent, "", Target{URL: "http://a", Outage: 30 * time.Second})
		for second := 1; second <= 300; second++ {
			time.Sleep(time.Second)
			if second > 50 && second <= 200 {
				n.Review(nil)
			} else {
				n.Review([]Part{{Name: "Camera hall", Fault: "silent"}})
			}
		}
		n.Close(t.Context())
		if want := []string{"outage 30", "outage 230"}; !slices.Equal(net.got["a"], want) {
			t.Errorf("got %q, want %q", net.got["a"], want)
		}
	})
}

func TestTargetsAreToldWhatTheyLose(t *testing.T) {
	before := Coverage{"hall": {"fall", "fight"}, "yard": {"fall"}}
	all := Target{URL: "http://a"}
	for want, c := range map[string]struct {
		target, next Target
		after        Coverage
	}{
		"for camera yard; fall on hall": {all, all, Coverage{"hall": {"fight"}}},
		"for fight on hall":             {all, Target{URL: "http://a", Actions: []string{"fall"}}, before},
		"will be sent here":             {all, Target{URL: "http://b"}, before},
		"":                              {Target{URL: "http://a", Cameras: []string{"hall"}}, all, Coverage{"hall": {"Fall", "fight", "new"}}},
	} {
		synctest.Test(t, func(t *testing.T) {
			net := fakeNetwork(t)
			n := New(silent)
			n.Configure(Settings{Targets: []Target{c.target}, Coverage: before})
			n.Configure(Settings{Targets: []Target{c.next}, Coverage: c.after})
			n.Close(t.Context())
			if got := strings.Join(net.texts, "|"); !strings.HasSuffix(got, want) || (got == "") != (want == "") || len(net.texts) > 1 {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestATargetThatRefusesIsAtFault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fakeNetwork(t)
		n := start(silent, "", Target{URL: "http://a"}, Target{URL: "http://down"})
		defer n.Close(t.Context())
		n.Event(event.Event{Type: event.Start})
		synctest.Wait()
		if faults := n.Faults(); len(faults) != 2 || faults[0] != "" || !strings.Contains(faults[1], "401") {
			t.Errorf("%q", faults)
		}
		n.Configure(Settings{Targets: []Target{{URL: "http://down", Token: "corrected"}}})
		if faults := n.Faults(); !slices.Equal(faults, []string{""}) {
			t.Errorf("with another token: %q", faults)
		}
	})
}

// The fake clock is before the file's time, so the notice is not too old.
func TestANoticeThatTheFirstReleaseLeftIsSent(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/notices")); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		net := fakeNetwork(t)
		n := start(silent, dir) // a worker has no targets until the cluster says
		n.Configure(Settings{Targets: []Target{{URL: "http://127.0.0.1:1/hook"}}, Dir: dir})
		n.Close(t.Context())
		if left, _ := os.ReadDir(dir); len(left) > 0 || !slices.Equal(net.texts, []string{"drop on hall at 2027-01-04 16:58:02"}) {
			t.Errorf("sent %q, and left %v", net.texts, left)
		}
	})
}
