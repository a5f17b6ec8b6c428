package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"tubelet/event"
	"tubelet/publish"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestBalanceIsFairStableAndMovesFew(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		cameras, room, shares := r.IntN(200), 0, []share(nil)
		for range 1 + r.IntN(8) {
			before := slices.Clone(shares)
			shares = append(shares, share{capacity: r.IntN(60)})
			room += shares[len(before)].capacity
			balance(shares, cameras)
			total := 0
			for i, s := range shares {
				if total += s.cameras; s.cameras > s.capacity || i < len(before) && s.cameras > before[i].cameras {
					t.Fatalf("%v became %v", before, shares)
				}
				if slices.ContainsFunc(shares, func(o share) bool { return o.cameras < o.capacity && o.plusOne().lighter(s) }) {
					t.Fatalf("%v is unfair", shares)
				}
			}
			again := slices.Clone(shares)
			if balance(again, cameras); total != min(cameras, room) || !slices.Equal(again, shares) {
				t.Fatalf("%d cameras: %v, then %v", cameras, shares, again)
			}
		}
	}
}

// fleet is members with no video, on real servers. It fails if two ever watch one camera.
type fleet struct {
	t       testing.TB
	servers []*server.Server

	mu      sync.Mutex
	holders map[string]string
	moves   int
	changed time.Time
}

func newFleet(t testing.TB, servers, cameras int) *fleet {
	f := &fleet{t: t, holders: map[string]string{}}
	for i := range servers {
		o := &server.Options{ServerName: fmt.Sprint(i), Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: t.TempDir(), NoSigs: true}
		if servers > 1 {
			o.Cluster, o.Routes = server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: 26500 + i}, server.RoutesFromStr("nats://127.0.0.1:26500, nats://127.0.0.1:26501")
		}
		s, err := server.NewServer(o)
		must(t, err)
		s.Start()
		t.Cleanup(s.Shutdown)
		s.ReadyForConnections(time.Minute)
		f.servers = append(f.servers, s)
	}
	f.until(func() bool {
		return slices.ContainsFunc(f.servers, func(s *server.Server) bool {
			return s.JetStreamIsLeader() && (servers == 1 || len(s.JetStreamClusterPeers()) == servers)
		})
	})
	site := Config{Text: "{}"}
	for n := range cameras {
		site.Cameras = append(site.Cameras, fmt.Sprint("camera ", n))
	}
	_, err := f.open().Publish(t.Context(), site)
	must(t, err)
	return f
}

func (f *fleet) open() *Cluster {
	life, end := context.WithCancel(context.Background())
	f.t.Cleanup(end)
	js, err := publish.Connect(life, publish.Options{URL: f.servers[rand.IntN(len(f.servers))].ClientURL()})
	must(f.t, err)
	f.t.Cleanup(js.Conn().Close)
	c, err := Open(life, js, "test", len(f.servers), slog.New(slog.DiscardHandler))
	must(f.t, err)
	return c
}

type idle struct {
	*fleet
	Worker
}

func (w idle) Describe() Worker                    { return w.Worker }
func (w idle) Configure(s Config) ([]string, bool) { return s.Cameras, true }

func (w idle) Watch(cameras []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for camera, holder := range w.holders {
		if _, keeps := slices.BinarySearch(cameras, camera); holder == w.Name && !keeps {
			delete(w.holders, camera)
		}
	}
	for _, camera := range cameras {
		if holder := w.holders[camera]; holder == "" {
			w.holders[camera], w.moves = w.Name, w.moves+1
		} else if holder != w.Name {
			w.t.Errorf("%s and %s both watch %s", holder, w.Name, camera)
		}
	}
	w.changed = time.Now()
}

func (f *fleet) join(name string, capacity int) (leave func()) {
	ctx, stop := context.WithCancel(context.Background())
	m, done := f.open().NewMember(), make(chan struct{})
	go func() {
		defer close(done)
		_ = m.Run(ctx, idle{f, Worker{Name: name, Capacity: capacity}})
	}()
	leave = func() { stop(); <-done }
	f.t.Cleanup(leave)
	return leave
}

func (f *fleet) until(good func() bool) {
	f.t.Helper()
	for began := time.Now(); !good(); time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			f.t.Fatal("it did not settle")
		}
	}
}

// settle waits until some cameras are watched and nothing has moved for a second. It returns the time to
// the last move, and the number of moves.
func (f *fleet) settle(watched int, act func()) (took time.Duration, moves int) {
	f.t.Helper()
	began := time.Now()
	act()
	f.until(func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		settled := len(f.holders) == watched && f.changed.After(began) && time.Since(f.changed) > time.Second
		if took = f.changed.Sub(began); settled {
			moves, f.moves = f.moves, 0
		}
		return settled
	})
	return took, moves
}

func TestWorkersShareByCapacityWithTheFewestMoves(t *testing.T) {
	f := newFleet(t, 1, 30)
	var leave func()
	for _, c := range []struct {
		act            func()
		watched, moves int
		want           string
	}{
		{func() { f.join("a", 20) }, 20, 20, "a20 10"},
		{func() { leave = f.join("b", 40) }, 30, 20, "a10 b20 0"},
		{func() { f.join("c", 40) }, 30, 12, "a6 b12 c12 0"},
		{func() { leave() }, 30, 12, "a10 c20 0"},
	} {
		_, moves := f.settle(c.watched, c.act)
		status, err := f.open().Look(t.Context())
		must(t, err)
		got := ""
		for _, w := range status.Workers {
			got += fmt.Sprint(w.Name, len(w.Cameras), " ")
		}
		if got += fmt.Sprint(len(status.Unwatched)); got != c.want || moves != c.moves {
			t.Errorf("got %s in %d moves, want %s in %d", got, moves, c.want, c.moves)
		}
	}
}

func TestAMemberSaysWhenItsBucketsAreGone(t *testing.T) {
	f := newFleet(t, 1, 3)
	c, ended := f.open(), make(chan error)
	f.settle(3, func() {
		go func() { ended <- c.NewMember().Run(t.Context(), idle{f, Worker{Name: "a", Capacity: 3}}) }()
	})
	must(t, c.js.DeleteKeyValue(t.Context(), c.bucket("state")))
	f.open()
	if err := <-ended; !errors.Is(err, ErrLost) || len(f.holders) > 0 {
		t.Error(err, f.holders)
	}
}

func TestAnOlderFileDoesNotReplaceTheSite(t *testing.T) {
	c, now := newFleet(t, 1, 0).open(), time.Now()
	for _, try := range []struct {
		Config
		want bool
	}{{Config{Text: "new", Saved: now}, true}, {Config{Text: "old", Saved: now.Add(-time.Hour)}, false}, {Config{Text: "new"}, true}} {
		if inForce, err := c.Publish(t.Context(), try.Config); err != nil || inForce != try.want {
			t.Errorf("%+v: %t, %v", try, inForce, err)
		}
	}
}

func TestAFullStoreOfEvidenceDropsTheOldest(t *testing.T) {
	f, dir := newFleet(t, 1, 0), t.TempDir()
	var names []string
	for range 12 {
		names = append(names, event.NewID()+".mp4")
		must(t, os.WriteFile(filepath.Join(dir, names[len(names)-1]), make([]byte, 200_000), 0o600))
	}
	e := f.open().NewEvidence(dir, time.Hour, 1<<20)
	defer e.Close(t.Context())
	f.until(func() bool { data, _ := e.Get(t.Context(), names[11]); return len(data) == 200_000 })
	if _, err := e.Get(t.Context(), names[0]); err == nil {
		t.Error("the oldest is still there")
	}
}

// BenchmarkAssignment has 20 workers and 1,000 cameras on three servers, all in this process.
func BenchmarkAssignment(b *testing.B) {
	for b.Loop() {
		f := newFleet(b, 3, 1000)
		var leave func()
		step := func(name string, act func()) {
			took, moves := f.settle(1000, act)
			b.ReportMetric(took.Seconds(), name+"-s")
			b.ReportMetric(float64(moves), name+"-moves")
		}
		step("start", func() {
			for n := range 19 {
				f.join(fmt.Sprint(n), 64)
			}
		})
		step("join", func() { leave = f.join("last", 64) })
		traffic := func() (messages, bytes int64) {
			for _, s := range f.servers {
				v, _ := s.Varz(nil)
				messages, bytes = messages+v.InMsgs+v.OutMsgs, bytes+v.InBytes+v.OutBytes
			}
			return messages, bytes
		}
		messages, bytes := traffic()
		time.Sleep(10 * time.Second)
		laterMessages, laterBytes := traffic()
		b.ReportMetric(float64(laterMessages-messages)/10, "messages/s")
		b.ReportMetric(float64(laterBytes-bytes)/1e4, "kB/s")
		step("leave", leave)
	}
}
