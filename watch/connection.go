package watch

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"tubelet/ingest"
)

// connection counts what goes into the stages from one session of a camera, for its monitor.
type connection struct {
	received *ingest.Session
	relayed  ingest.Session // what the decoder reads
	stages   *stages
	packets  atomic.Int64
	keyframe atomic.Pointer[time.Time] // when the last arrived

	stalled chan struct{}
	// renew ends the decoding, so that the camera is connected again.
	renew func()
}

func newConnection(s *ingest.Session, stages *stages) *connection {
	c := &connection{received: s, relayed: ingest.Session{Track: s.Track}, stages: stages, stalled: make(chan struct{})}
	c.renew = sync.OnceFunc(func() { close(c.stalled) })
	return c
}

// traffic is a connection's counts so far.
type traffic struct {
	pictures int // that arrived, whole or not
	damaged  int
	clips    int // that were made of them
}

func (c *connection) traffic() traffic {
	withheld := c.received.Damaged.Load()
	return traffic{
		pictures: int(c.packets.Load() + withheld),
		damaged:  int(withheld + c.relayed.Damaged.Load()),
		clips:    int(c.stages.clips.Load()),
	}
}

// relay runs a decoder on the session's packets, and shows each to onPacket first, unless that is nil.
func (c *connection) relay(ctx context.Context, onPacket func(ingest.Packet), decode func(context.Context, *ingest.Session) error) error {
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	packets := make(chan ingest.Packet)
	c.relayed.Packets = packets
	helpers.Go(func() {
		defer close(packets)
		c.forward(ctx, onPacket, packets)
	})
	helpers.Go(func() {
		select {
		case <-c.stalled:
			cancel(ingest.ErrStalled)
		case <-ctx.Done():
		}
	})
	return decode(ctx, &c.relayed)
}

func (c *connection) forward(ctx context.Context, onPacket func(ingest.Packet), out chan<- ingest.Packet) {
	for {
		select {
		case packet, more := <-c.received.Packets:
			if !more {
				return
			}
			c.packets.Add(1)
			if packet.Key {
				c.keyframe.Store(new(packet.Arrived))
			}
			if onPacket != nil {
				onPacket(packet)
			}
			select {
			case out <- packet:
			case <-ctx.Done():
			}
		case <-ctx.Done():
			return
		}
	}
}
