package ingest

import (
	"errors"
	"time"

	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph264"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph265"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtpmjpeg"
	"github.com/pion/rtp"
)

// depacketizer joins RTP packets into pictures for a feed.
type depacketizer struct {
	feed   *feed
	decode func(*rtp.Packet) ([][]byte, error)
	reset  func() // forgets a picture that is partly joined
	more   error  // what decode returns in the middle of a picture

	begun, partial bool
	sequence       uint16
	stamp          uint32
	ticks, picture int64 // the unwrapped 90 kHz clock: of the last packet, and of the partial picture
}

// newDepacketizer describes the format to f, or returns nil if it is not one that can be decoded.
func newDepacketizer(forma format.Format, f *feed) *depacketizer {
	d := &depacketizer{feed: f}
	// Init fails only for the interleaved modes that are left out here.
	switch forma := forma.(type) {
	case *format.H264:
		if forma.PacketizationMode > 1 {
			return nil
		}
		f.describe(Track{Codec: H264, Params: [][]byte{forma.SPS, forma.PPS}})
		var dec rtph264.Decoder
		d.decode, d.more = dec.Decode, rtph264.ErrMorePacketsNeeded
		d.reset = func() { dec = rtph264.Decoder{PacketizationMode: 1}; _ = dec.Init() }
	case *format.H265:
		if forma.MaxDONDiff != 0 {
			return nil
		}
		f.describe(Track{Codec: H265, Params: [][]byte{forma.VPS, forma.SPS, forma.PPS}})
		var dec rtph265.Decoder
		d.decode, d.more = dec.Decode, rtph265.ErrMorePacketsNeeded
		d.reset = func() { dec = rtph265.Decoder{}; _ = dec.Init() }
	case *format.MJPEG:
		f.describe(Track{Codec: MJPEG})
		var dec rtpmjpeg.Decoder
		d.more = rtpmjpeg.ErrMorePacketsNeeded
		d.decode = func(p *rtp.Packet) ([][]byte, error) {
			image, err := dec.Decode(p)
			return [][]byte{image}, err
		}
		d.reset = func() { dec = rtpmjpeg.Decoder{}; _ = dec.Init() }
	default:
		return nil
	}
	d.reset()
	return d
}

func (d *depacketizer) put(p *rtp.Packet) {
	if d.begun {
		d.ticks += int64(int32(p.Timestamp - d.stamp))
		if p.SequenceNumber != d.sequence+1 {
			d.lose()
		}
	}
	d.begun, d.sequence, d.stamp = true, p.SequenceNumber, p.Timestamp
	if len(p.Payload) == 0 {
		return // padding
	}
	if !d.partial {
		d.partial, d.picture = true, d.ticks
	}
	units, err := d.decode(p)
	switch {
	case err == nil:
		d.feed.put(units, time.Duration(d.picture*100/9)*time.Microsecond)
		// Without marker bits, a picture is known to be whole only when the next one begins.
		d.partial, d.picture = d.picture != d.ticks && d.feed.stream.codec != MJPEG, d.ticks
	case !errors.Is(err, d.more):
		d.lose()
	}
}

func (d *depacketizer) lose() {
	if d.feed.intact {
		d.feed.withhold()
	}
	d.partial = false
	d.reset()
}
