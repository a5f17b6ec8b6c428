package ingest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"tubelet/ingest/ffmpeg"
)

// steady is how long a connection must last for the next retry to be a quick one again.
const steady = 30 * time.Second

// Watch connects to src, calls play once for each connection that gives video, and connects again
// whenever one ends. play should return when the session's packets end; if it returns sooner, the
// connection is dropped. report is told of each change of status, from Watch's own goroutine and
// never while play runs.
//
// Watch returns nil once ctx ends. It returns an error only if trying again cannot help: wrong
// settings, a looped file that cannot be read, or no FFmpeg.
func Watch(ctx context.Context, src Source, play func(ctx context.Context, s *Session) error, report func(Status)) error {
	if err := src.Check(); err != nil {
		return err
	}
	if !src.Live() {
		return fmt.Errorf("%s is a plain file; decode it directly, or set Loop", src)
	}
	var last Status
	onChange := func(s Status) {
		if s != last {
			last = s
			report(s)
		}
	}
	// The longest wait, with jitter, and one attempt that times out must fit in 15 s.
	retry := backoff.ExponentialBackOff{
		InitialInterval: 250 * time.Millisecond, Multiplier: 2, MaxInterval: 3 * time.Second, RandomizationFactor: 0.5,
	}
	for {
		began := time.Now()
		err := connect(ctx, src, play, onChange)
		if ctx.Err() != nil {
			return nil
		}
		if f, ok := errors.AsType[fatal](err); ok {
			return f.error
		}
		if errors.Is(err, ffmpeg.ErrMissing) {
			return err
		}
		f := explain(err)
		onChange(Status{Offline, f.reason, f.detail})
		if time.Since(began) > steady {
			retry.Reset()
		}
		if sleep(ctx, retry.NextBackOff()) != nil {
			return nil
		}
	}
}

// connect runs one connection to its end, and returns why it ended.
func connect(ctx context.Context, src Source, play func(context.Context, *Session) error, report func(Status)) error {
	link, drop := context.WithCancelCause(ctx)
	f := newFeed(src.timeout(), func() { drop(errSilent) })
	done := make(chan struct{})
	go func() {
		defer close(done)
		drop(src.receive(link, f))
		f.close()
	}()
	defer func() {
		drop(nil)
		<-done
	}()

	for status := range f.news {
		report(status)
		if status.State != Online {
			continue
		}
		err := play(ctx, f.session)
		if errors.Is(err, ffmpeg.ErrMissing) || errors.Is(err, ErrStalled) {
			return err
		}
		if err != nil && link.Err() == nil {
			return fault{DecoderFailed, err.Error()}
		}
		drop(errEnded)
		break
	}
	return context.Cause(link)
}

// receive gives the source's pictures to f until an error, which is never nil.
func (s Source) receive(ctx context.Context, f *feed) error {
	switch s.scheme() {
	case "rtsp", "rtsps":
		return s.receiveRTSP(ctx, f)
	case "webcam":
		return s.receiveWebcam(ctx, f)
	case "browser":
		return s.receivePictures(ctx, f)
	case "file":
		return s.receiveFile(ctx, f)
	case "http", "https":
		return copyOrConvert(func(convert bool) error { return s.receiveHTTP(ctx, f, convert) })
	}
	return copyOrConvert(func(convert bool) error { return s.receiveURL(ctx, f, remux{convert: convert}) })
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
