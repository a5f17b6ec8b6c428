// Package bench finds how many live cameras a machine holds, by replaying footage over RTSP on
// loopback and listening to what is published.
package bench

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"tubelet/event"
	"tubelet/infer/models"
	"tubelet/internal/config"
	"tubelet/internal/site"
	"tubelet/internal/testcam"
	"tubelet/publish"
	"tubelet/watch"
)

// Trial is what was measured with one number of cameras, once they had all started.
type Trial struct {
	Cameras int `json:"cameras"`
	// Held says that no frame was shed, every camera's clips came, and 95% of them within a second.
	Held bool `json:"held"`
	// Shed is the share of frames dropped, and Computed the share of the others' patches computed.
	Shed     float64 `json:"shed"`
	Computed float64 `json:"computed"`
	// The delays run from the arrival of a clip's last packet to its scores reaching a subscriber.
	MedianDelayMS int64 `json:"median_delay_ms"`
	P95DelayMS    int64 `json:"p95_delay_ms"`
	// MemoryMB is the most that the Go runtime held. FFmpeg's is not in it.
	MemoryMB uint64 `json:"memory_mb"`
}

// Rig runs trials.
type Rig struct {
	Model   models.Model
	Config  config.Config
	Cameras *testcam.Server
	// Measure is how long a trial is measured for.
	Measure time.Duration
}

// Try watches some cameras through the same path as tubelet run.
func (r Rig) Try(ctx context.Context, cameras int) (Trial, error) {
	debug.FreeOSMemory()
	dir, err := os.MkdirTemp("", "tubelet-bench")
	if err != nil {
		return Trial{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	cfg := r.Config
	cfg.Cameras, cfg.Data, cfg.NATS = nil, dir, config.Default().NATS
	cfg.NATS.Listen, cfg.Web.Listen = "127.0.0.1:0", config.Off
	cfg.HomeAssistant, cfg.Ping.URL = config.HomeAssistant{}, ""
	for n := range cameras {
		cfg.Cameras = append(cfg.Cameras, config.Camera{Name: fmt.Sprint("camera", n), URL: r.Cameras.URL(n)})
	}
	ctx, stop := context.WithCancelCause(ctx)
	started := make(chan *site.Site, 1)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop(nil)
	running.Go(func() {
		stop(site.Run(ctx, cfg, site.Options{
			Log: slog.New(slog.DiscardHandler), OnStart: func(s *site.Site) { started <- s },
			OpenModel: func(context.Context, models.Options) (models.Model, error) { return r.Model, nil },
		}))
	})
	select {
	case s := <-started:
		return r.warmUp(ctx, s)
	case <-ctx.Done():
		return Trial{}, context.Cause(ctx)
	}
}

// warmUp waits before it measures: starting FFmpeg and encoding the first whole frames is a burst that a running system has not.
func (r Rig) warmUp(ctx context.Context, s *site.Site) (Trial, error) {
	conn, err := nats.Connect(s.Publisher().URL())
	if err != nil {
		return Trial{}, err
	}
	defer conn.Close()
	state := s.State()
	length := cmp.Or(r.Config.Clip.Length, r.Model.Input().Length)
	perLane := len(state.Config.Cameras) / state.Engine.Lanes
	select {
	case <-time.After(2*length + 2*time.Second + time.Duration(perLane)*300*time.Millisecond):
		return r.measure(ctx, s, conn)
	case <-ctx.Done():
		return Trial{}, context.Cause(ctx)
	}
}

func (r Rig) measure(ctx context.Context, s *site.Site, conn *nats.Conn) (Trial, error) {
	scores := make(chan *nats.Msg, 4096)
	if _, err := conn.ChanSubscribe(publish.DefaultPrefix+".score.>", scores); err != nil {
		return Trial{}, err
	}
	before, end, tick := s.Report().Cameras, time.After(r.Measure), time.Tick(100*time.Millisecond)
	t := Trial{Cameras: len(before)}
	var delays []time.Duration
	for {
		select {
		case m := <-scores:
			var clip event.Scores
			if err := json.Unmarshal(m.Data, &clip); err != nil {
				return t, err
			}
			delays = append(delays, time.Since(clip.At))
		case <-tick:
			t.MemoryMB = max(t.MemoryMB, s.Report().Memory/1e6)
		case <-end:
			t.judge(before, s.Report().Cameras, delays, int(r.Measure/r.Config.Clip.Hop))
			return t, nil
		case <-ctx.Done():
			return t, context.Cause(ctx)
		}
	}
}

func (t *Trial) judge(before, after map[string]watch.Health, delays []time.Duration, clipsDue int) {
	if len(delays) == 0 {
		return
	}
	var shed, frames, patches, computed int
	t.Held = true
	for name, a := range after {
		b := before[name]
		shed, frames = shed+a.Shed-b.Shed+a.Damaged-b.Damaged, frames+a.Frames-b.Frames
		patches, computed = patches+a.Patches-b.Patches, computed+a.Computed-b.Computed
		t.Held = t.Held && a.Clips-b.Clips >= clipsDue-2 // one may be under way at either end
	}
	slices.Sort(delays)
	t.MedianDelayMS, t.P95DelayMS = delays[len(delays)/2].Milliseconds(), delays[len(delays)*95/100].Milliseconds()
	t.Shed, t.Computed = float64(shed)/float64(max(shed+frames, 1)), float64(computed)/float64(max(patches, 1))
	t.Held = t.Held && shed == 0 && t.P95DelayMS <= 1000
}

func (t Trial) String() string {
	return fmt.Sprintf("%4d cameras  %-8s  shed %4.1f%%  delay %4d ms, 95%% within %4d ms  patches computed %2.0f%%  memory %d MB",
		t.Cameras, map[bool]string{true: "held", false: "not held"}[t.Held], 100*t.Shed, t.MedianDelayMS, t.P95DelayMS, 100*t.Computed, t.MemoryMB)
}
