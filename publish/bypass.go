package publish

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go"
)

// While the embedded server's disk is full, the outbox cannot drain. Copies of
// its messages then go past the stream, so that an alarm still reaches those
// who listen; the originals are stored once there is room.

// copyPast hands m to the bypass, if that is in use.
func (k *keeper) copyPast(m message) {
	if errors.Is(k.broker, errStoreFull) {
		select {
		case k.courier.copies <- m:
		default:
		}
	}
}

func (c *courier) setBypass(ctx context.Context, wanted bool) {
	if wanted && c.bypass == nil {
		if js, err := connect(ctx, c.options, nats.NoReconnect()); err == nil {
			c.bypass = js.Conn()
		}
	} else if !wanted && c.bypass != nil {
		c.bypass.Close()
		c.bypass = nil
	}
}

// sendPast sends m if the bypass is open, and otherwise drops it.
func (c *courier) sendPast(m message) {
	if c.bypass != nil {
		_ = c.bypass.PublishMsg(m.forNATS(c.options.Prefix)) // best effort
	}
}
