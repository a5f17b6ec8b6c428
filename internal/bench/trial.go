// Package bench finds how many live cameras a machine holds, by replaying footage over RTSP on
// loopback and listening to what is published.
package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"tubelet/event"
	"tubelet/internal/config"
	"tubelet/internal/pipeline"
	"tubelet/internal/testcam"
	"tubelet/publish"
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
	Recogniser *pipeline.Recogniser
	Config     config.Config
	Cameras    *testcam.Server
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
	for n := range cameras {
		cfg.Cameras = append(cfg.Cameras, config.Camera{Name: fmt.Sprint("camera", n), URL: r.Cameras.URL(n)})
	}
	outputs, err := pipeline.OpenOutputs(ctx, cfg, slog.New(slog.DiscardHandler))
	if err != nil {
		return Trial{}, err
	}
	defer func() { _ = outputs.Close() }()
	conn, err := nats.Connect(outputs.Publisher.URL())
	if err != nil {
		return Trial{}, err
	}
	defer conn.Close()

	watcher := pipeline.NewWatcher(r.Recogniser, cfg, outputs)
	watching, stop := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = watcher.Run(watching) // a camera that fails does not hold
	}()
	defer func() { stop(); <-done }()

	// Starting FFmpeg and encoding the first whole frames is a burst that a running system has not.
	select {
	case <-time.After(2*r.Recogniser.Length + 2*time.Second + time.Duration(cameras/r.Recogniser.Threads)*300*time.Millisecond):
	case <-ctx.Done():
		return Trial{}, context.Cause(ctx)
	}
	return r.measure(ctx, watcher, conn)
}

func (r Rig) measure(ctx context.Context, watcher *pipeline.Watcher, conn *nats.Conn) (Trial, error) {
	scores := make(chan *nats.Msg, 4096)
	if _, err := conn.ChanSubscribe(publish.DefaultPrefix+".score.>", scores); err != nil {
		return Trial{}, err
	}
	before, end, tick := watcher.Report().Cameras, time.After(r.Measure), time.Tick(100*time.Millisecond)
	t := Trial{Cameras: len(before)}
	var delays []time.Duration
	for {
		select {
		case m := <-scores:
			var s event.Scores
			if err := json.Unmarshal(m.Data, &s); err != nil {
				return t, err
			}
			delays = append(delays, time.Since(s.At))
		case <-tick:
			t.MemoryMB = max(t.MemoryMB, watcher.Report().Memory/1e6)
		case <-end:
			t.judge(before, watcher.Report().Cameras, delays, int(r.Measure/r.Config.Clip.Hop))
			return t, nil
		case <-ctx.Done():
			return t, context.Cause(ctx)
		}
	}
}

func (t *Trial) judge(before, after map[string]pipeline.Stats, delays []time.Duration, clipsDue int) {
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
