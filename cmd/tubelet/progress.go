package main

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"tubelet/decode"
	"tubelet/internal/config"
	"tubelet/internal/setup"
	"tubelet/internal/terminal"
)

// progress shows at a terminal how many seconds of a run's files have been watched.
type progress struct {
	mu      sync.Mutex
	bar     *progressbar.ProgressBar // nil until their length is known to be worth one
	reached map[string]time.Duration
	total   time.Duration
}

// newProgress finds the files' lengths while they are already being watched.
func newProgress(ctx context.Context, cfg config.Config, w io.Writer) *progress {
	p := &progress{reached: map[string]time.Duration{}}
	if setup.Live(cfg) || !terminal.Is(w) {
		return p
	}
	go func() {
		var all time.Duration
		for _, c := range cfg.Cameras {
			_, length, _ := decode.Probe(ctx, c.URL, decode.Options{}) // the run reports a bad one
			all += length
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		if all >= time.Minute {
			p.bar = terminal.Progress(w, "Seconds watched", int(all.Seconds()))
		}
	}()
	return p
}

// reach notes how far a file has been watched.
func (p *progress) reach(camera string, at time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.total += at - p.reached[camera]
	p.reached[camera] = at
	if p.bar != nil {
		_ = p.bar.Set(min(int(p.total.Seconds()), p.bar.GetMax()-1))
	}
}

// clear empties the line, for other output.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
