package decode

import (
	"context"
	"sync/atomic"
	"time"
)

// watchdog notices a decoder that is given packets and returns no frames. Neither a quiet camera
// nor a slow receiver counts against it.
type watchdog struct {
	frames  atomic.Int64
	owed    atomic.Bool // a packet came since the last look
	writing atomic.Bool // FFmpeg has yet to take a packet, or the end of its input
	sending atomic.Bool // a frame waits for the receiver
}

// watch returns true if the decoder hangs for about timeout, and false when ctx ends.
func (w *watchdog) watch(ctx context.Context, timeout time.Duration) bool {
	const looks = 5
	tick := time.NewTicker(timeout / looks)
	defer tick.Stop()
	var seen int64
	for strikes := 0; strikes < looks; {
		select {
		case <-ctx.Done():
			return false
		case <-tick.C:
		}
		owed := w.owed.Swap(false) || w.writing.Load()
		if frames := w.frames.Load(); frames != seen || w.sending.Load() {
			seen, strikes = frames, 0
		} else if owed {
			strikes++
		}
	}
	return true
}
