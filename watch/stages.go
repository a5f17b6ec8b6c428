package watch

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"tubelet/clipper"
	"tubelet/decode"
	"tubelet/infer"
	"tubelet/video"
)

// Decoder is the decode stage, for a file or a connection.
type Decoder func(context.Context, decode.Options, chan<- video.Frame) error

// FileDecoder decodes a file.
func FileDecoder(path string) Decoder {
	return func(ctx context.Context, o decode.Options, out chan<- video.Frame) error {
		return decode.File(ctx, path, o, out)
	}
}

// stages is the goroutines that take one file or connection up to the model.
type stages struct {
	wg    sync.WaitGroup
	errs  []*error
	clips atomic.Int64 // made so far, whether or not the model has had time for them
}

// results starts the stages. All that they give must be taken.
func (s *stages) results(ctx context.Context, p *Pipeline, decoder Decoder, live bool) <-chan infer.Result {
	ctx, cancel := context.WithCancel(ctx)
	frames := start(s, func(out chan<- video.Frame) error { return decoder(ctx, p.Decoding(), out) })
	clips := start(s, func(out chan<- clipper.Clip) error { return clipper.Run(ctx, frames, p.Clipping, out) })
	counted := start(s, func(out chan<- clipper.Clip) error {
		for c := range clips {
			s.clips.Add(1)
			select {
			case out <- c:
			case <-ctx.Done():
			}
		}
		return nil
	})
	return start(s, func(out chan<- infer.Result) error {
		defer cancel() // if the model fails, the earlier stages stop too
		return p.Engine.Scheduler.Serve(ctx, counted, live, out)
	})
}

// start runs a stage, and closes its output when it returns. A stage that fails thus ends the later
// ones in good order, with what it gave them before.
func start[T any](s *stages, run func(out chan<- T) error) <-chan T {
	out := make(chan T, 2)
	err := new(error)
	s.errs = append(s.errs, err)
	s.wg.Go(func() {
		defer close(out)
		*err = run(out)
	})
	return out
}

// wait returns the error of the first stage that had one.
func (s *stages) wait() error {
	s.wg.Wait()
	for _, err := range s.errs {
		if *err != nil && !errors.Is(*err, context.Canceled) {
			return *err
		}
	}
	return nil
}
