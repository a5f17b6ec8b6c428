package decode

import (
	"context"
	"io"

	"tubelet/ingest/ffmpeg"
)

// decoder is one FFmpeg child: headers come from its log, and pixels from its standard output.
type decoder struct {
	*ffmpeg.Process
	headers chan header
	cancel  context.CancelFunc
}

func start(ctx context.Context, o Options, input []string, stdin io.Reader) (*decoder, error) {
	ctx, cancel := context.WithCancel(ctx)
	d := &decoder{headers: make(chan header, 64), cancel: cancel}
	var log logReader
	var err error
	d.Process, err = ffmpeg.Start(ctx, o.args(input), stdin, func(line []byte) {
		if h, ok := log.read(line); ok {
			select {
			case d.headers <- h:
			case <-ctx.Done():
			}
		}
	})
	if err != nil {
		cancel()
		return nil, err
	}
	if o.Yield {
		d.Yield()
	}
	go func() {
		<-d.Done()
		close(d.headers)
	}()
	return d, nil
}

// next returns the next frame, without its times, or false once the child has ended.
func (d *decoder) next() (Frame, header, bool) {
	for h := range d.headers {
		f := Frame{Width: h.width, Height: h.height, Pix: make([]byte, 3*h.width*h.height)}
		if _, err := io.ReadFull(d.Stdout, f.Pix); err == nil {
			return f, h, true
		}
	}
	return Frame{}, header{}, false
}

func (d *decoder) stop() {
	d.cancel()
	_ = d.Close()
}

func send(ctx context.Context, out chan<- Frame, f Frame) error {
	select {
	case out <- f:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
