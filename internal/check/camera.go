package check

import (
	"context"
	"errors"
	"time"

	"tubelet/decode"
	"tubelet/ingest"
	"tubelet/internal/config"
	"tubelet/internal/setup"
	"tubelet/video"
)

const (
	// timeout is how long a camera has to give a picture, which includes its wait for a keyframe.
	timeout = 45 * time.Second
	// atOnce bounds the FFmpeg children.
	atOnce = 32
)

// cameras starts trying all the cameras, and returns a function for each that waits for its result.
func cameras(ctx context.Context, cfg config.Config) (results []func() Result) {
	slots := make(chan struct{}, atOnce)
	for _, c := range cfg.Cameras {
		done := make(chan Result, 1)
		results = append(results, func() Result { return <-done })
		go func() {
			slots <- struct{}{}
			detail, err := firstPicture(ctx, setup.Source(c), setup.Camera(cfg, c).Decoding(decode.Options{Short: 64}))
			<-slots
			done <- result("camera "+c.Name, detail, err)
		}()
	}
	return results
}

// firstPicture stops at the first decoded picture, or at the first fault.
func firstPicture(ctx context.Context, source ingest.Source, o decode.Options) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	frames, got := make(chan video.Frame), make(chan bool)
	go func() {
		_, ok := <-frames
		cancel()
		got <- ok
	}()

	var err error
	detail, problem := "the file decodes", "no picture came; check the address and the camera's codec"
	if source.Live() {
		play := func(ctx context.Context, s *ingest.Session) error { return decode.Packets(ctx, s, o, frames) }
		err = ingest.Watch(ctx, source, play, func(s ingest.Status) {
			if s.State == ingest.Online {
				detail = s.Detail
			} else if problem = s.Detail; s.Reason != ingest.WaitingForKeyframe {
				cancel()
			}
		})
	} else {
		err = decode.File(ctx, source.URL, o, frames)
	}
	close(frames)
	switch {
	case <-got:
		return detail, nil
	case err != nil:
		return "", err
	}
	return "", errors.New(problem)
}
