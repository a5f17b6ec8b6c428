package decode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"tubelet/ingest"
	"tubelet/ingest/ffmpeg"
	"tubelet/ingest/mkv"
)

const (
	// epoch is added to timestamps, which Matroska cannot have below zero, so that a clock may jump back.
	epoch = 365 * 24 * time.Hour
	// maxLead is how far a timestamp may outrun the time between two arrivals and not be a jump.
	maxLead = 5 * time.Second
)

// liveInput has FFmpeg neither probe nor use threads, as both hold frames back.
var liveInput = []string{
	"-threads", "1", "-probesize", "32", "-analyzeduration", "0", "-max_pixels", ffmpeg.MaxPixels, "-f", "matroska", "-i", "pipe:0",
}

var errHung = errors.New("FFmpeg takes packets but gives no pictures; if this repeats, check the camera's codec and the load on this machine")

// Packets sends the frames of a session to out, waiting for each to be taken. It does not close out.
// It returns nil when the session's packets end, and an error if FFmpeg dies or hangs, or ctx ends.
func Packets(ctx context.Context, s *ingest.Session, o Options, out chan<- Frame) error {
	if err := o.Check(); err != nil {
		return err
	}
	o.Rotate += s.Track.Rotate
	if o.Aspect == 0 && s.Track.Aspect != 0 {
		if o.Aspect = s.Track.Aspect; o.quarterTurns()%2 == 1 {
			o.Aspect = 1 / o.Aspect
		}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer cancel(nil)

	childIn, stdin, err := os.Pipe()
	if err != nil {
		return fmt.Errorf("cannot start FFmpeg: %w", err)
	}
	d, err := start(ctx, o, liveInput, childIn)
	_ = childIn.Close()
	if err != nil {
		_ = stdin.Close()
		return err
	}
	defer d.stop()

	var arrivals arrivals
	var dog watchdog
	helpers.Go(func() {
		if dog.watch(ctx, cmp.Or(o.Timeout, 6*time.Second)+o.period()) {
			cancel(errHung)
		}
	})
	ended := make(chan struct{})
	helpers.Go(func() {
		defer func() { _ = stdin.Close() }()
		w := mkv.NewWriter(stdin, mkv.Track{Codec: string(s.Track.Codec), Width: s.Track.Width, Height: s.Track.Height})
		if write(ctx, s.Packets, w, &arrivals, &dog) {
			close(ended)
		}
	})

	clock := clock{period: o.period()}
	var last arrival
	for f, h, ok := d.next(); ok; f, h, ok = d.next() {
		dog.frames.Add(1)
		if !clock.admit(h, &s.Damaged) {
			continue
		}
		a := arrivals.find(h.stamp)
		clock.set(&f, h, min(a.at.Sub(last.at).Abs(), epoch)+maxLead+o.period())
		f.Arrived, f.Cut, last = a.at, f.Cut || a.cuts != last.cuts, a
		dog.sending.Store(true)
		err := send(ctx, out, f)
		dog.sending.Store(false)
		if err != nil {
			break
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	select {
	case <-ended:
		return nil
	default:
		return fmt.Errorf("the decoder ended: %w", d.Fault())
	}
}

// write passes packets to FFmpeg, and reports whether it reached their end.
func write(ctx context.Context, packets <-chan ingest.Packet, w *mkv.Writer, arrivals *arrivals, dog *watchdog) bool {
	for {
		select {
		case <-ctx.Done():
			return false
		case p, ok := <-packets:
			dog.owed.Store(true)
			dog.writing.Store(true)
			if !ok {
				return true
			}
			stamp := max(epoch+p.Time, 0).Round(time.Millisecond)
			arrivals.add(stamp, p)
			if w.Write(mkv.Block{Time: stamp, Key: p.Key, Units: p.Units}) != nil {
				return false
			}
			dog.writing.Store(false)
		}
	}
}
