package pipeline

import (
	"context"
	"errors"
	"slices"
	"time"

	"tubelet/video"
)

// ErrNoPicture is returned for a camera that is offline, unknown, or another worker's.
var ErrNoPicture = errors.New("that camera has no picture here; check its name and its state")

func (w *Watcher) named(name string) *camera {
	cameras := w.list()
	if i := slices.IndexFunc(cameras, func(c *camera) bool { return c.Name == name }); i >= 0 {
		return cameras[i]
	}
	return new(camera)
}

// Sight is what a camera shows now.
func (w *Watcher) Sight(camera string) Sight { return w.named(camera).sight.describe() }

// Picture returns a JPEG of what the model last saw or, if fluent, the camera's own where that is one.
func (w *Watcher) Picture(camera string, fluent bool) ([]byte, error) {
	if jpeg := w.named(camera).sight.picture(fluent); jpeg != nil {
		return jpeg, nil
	}
	return nil, ErrNoPicture
}

// Push gives a JPEG to a camera whose source is a browser. It is dropped if the camera is behind.
func (w *Watcher) Push(camera string, jpeg []byte) error {
	pictures := w.named(camera).pictures
	if pictures == nil {
		return errors.New(`that camera takes no pictures; only one whose url is "browser:" does`)
	}
	select {
	case pictures <- jpeg:
	default:
	}
	return nil
}

// Record returns the frames that arrive from a camera in some time from now, as the model sees them.
func (w *Watcher) Record(ctx context.Context, camera string, length time.Duration) (frames []*video.Frame, err error) {
	sight, began := &w.named(camera).sight, time.Now()
	ctx, cancel := context.WithTimeoutCause(ctx, length+10*time.Second, ErrNoPicture)
	defer cancel()
	for last, tick := began, time.Tick(100*time.Millisecond); last.Sub(began) < length; {
		newest := sight.frames()
		if newest == nil {
			return nil, ErrNoPicture
		}
		for _, f := range newest {
			if f.Arrived.After(last) {
				frames, last = append(frames, f), f.Arrived
			}
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return frames, nil
}
