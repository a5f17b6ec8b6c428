package pipeline

import (
	"context"
	"errors"
	"sync"

	"tubelet/clipper"
	"tubelet/decode"
	"tubelet/infer"
	"tubelet/internal/config"
	"tubelet/video"
)

// chain is the goroutines of one source's stages.
type chain struct {
	wg   sync.WaitGroup
	errs []*error
}

// stage starts run, and closes its output when it returns. A stage that fails thus ends the later
// ones in good order, with what it gave them before.
func stage[T any](c *chain, run func(out chan<- T) error) <-chan T {
	out, err := make(chan T, 2), new(error)
	c.errs = append(c.errs, err)
	c.wg.Go(func() {
		defer close(out)
		*err = run(out)
	})
	return out
}

// wait returns the error of the first stage that had one.
func (c *chain) wait() error {
	c.wg.Wait()
	for _, err := range c.errs {
		if *err != nil && !errors.Is(*err, context.Canceled) {
			return *err
		}
	}
	return nil
}

// Decoder is the decode stage, for a file or a connection.
type Decoder func(decode.Options, chan<- video.Frame) error

// engine runs the stages up to the model, for any number of sources.
type engine struct {
	*Recogniser
	cfg       config.Config
	scheduler *infer.Scheduler
}

func (e engine) stages(camera config.Camera) (clipper.Options, decode.Options) {
	clipping := e.Clipping(e.cfg, camera)
	return clipping, Decoding(e.cfg, camera, clipping.Decoding())
}

func (e engine) results(ctx context.Context, c *chain, camera config.Camera, live bool, source Decoder) <-chan infer.Result {
	clipping, decoding := e.stages(camera)
	frames := stage(c, func(out chan<- video.Frame) error { return source(decoding, out) })
	clips := stage(c, func(out chan<- clipper.Clip) error { return clipper.Run(ctx, frames, clipping, out) })
	return stage(c, func(out chan<- infer.Result) error { return e.scheduler.Serve(ctx, clips, live, out) })
}

// FileDecoder decodes a file.
func FileDecoder(ctx context.Context, path string) Decoder {
	return func(o decode.Options, out chan<- video.Frame) error { return decode.File(ctx, path, o, out) }
}
