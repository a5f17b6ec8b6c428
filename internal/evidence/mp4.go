package evidence

import (
	"fmt"
	"slices"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4/seekablebuffer"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mp4/codecs"

	"tubelet/ingest"
)

const (
	ticksPerSecond = 90000
	// fragment is the most video that a clip loses when it is cut short.
	fragment = 500 * time.Millisecond
	// jump is how far the camera's clock may stray from the arrivals between two packets, and
	// reorder how far it goes back for B-frames.
	jump    = 5 * time.Second
	reorder = 2 * time.Second
)

func ticks(d time.Duration) int64 { return d.Microseconds() * ticksPerSecond / 1e6 }

func codecOf(t ingest.Track) (codecs.Codec, error) {
	// Each keyframe also brings all its parameter sets.
	switch p := t.Params; {
	case t.Codec == ingest.H264 && len(p) >= 2:
		return &codecs.H264{SPS: p[0], PPS: p[len(p)-1]}, nil
	case t.Codec == ingest.H265 && len(p) >= 3:
		return &codecs.H265{VPS: p[0], SPS: p[1], PPS: p[len(p)-1]}, nil
	case t.Codec == ingest.MJPEG:
		return &codecs.MJPEG{Width: t.Width, Height: t.Height}, nil
	}
	return nil, fmt.Errorf("the camera's %v has %d parameter sets", t.Codec, len(t.Params))
}

// writeMP4 copies packets into a fragmented MP4, which plays however early it stops. It stops by
// itself after limit bytes.
func writeMP4(track ingest.Track, packets <-chan ingest.Packet, limit int64, write func([]byte) error) error {
	codec, err := codecOf(track)
	if err != nil {
		return err
	}
	var buffer seekablebuffer.Buffer
	header := fmp4.Init{Tracks: []*fmp4.InitTrack{{ID: 1, TimeScale: ticksPerSecond, Codec: codec}}}
	if err := header.Marshal(&buffer); err != nil {
		return err
	}
	if err := write(buffer.Bytes()); err != nil {
		return err
	}

	var pending []ingest.Packet
	var sequence uint32
	flush := func() error {
		sequence++
		data, err := marshalFragment(track.Codec, sequence, pending)
		if err != nil {
			return err
		}
		pending, limit = nil, limit-int64(len(data))
		return write(data)
	}
	var last ingest.Packet
	var shift, newest time.Duration
	for p := range packets {
		step, gap := p.Time-last.Time, p.Arrived.Sub(last.Arrived)
		if last.Arrived.IsZero() {
			shift = -p.Time
		} else if step < -reorder || step > gap+jump {
			shift = newest + max(gap, time.Millisecond) - p.Time
		}
		last = p
		if p.Time += shift; p.Time < 0 {
			continue // it leads the keyframe, and needs pictures from before the clip
		}
		// A fragment ends before a picture that is shown after all of its own, so B-frames stay in it.
		if len(pending) > 0 && p.Time > newest && p.Time-pending[0].Time >= fragment {
			if err := flush(); err != nil || limit <= 0 {
				return err
			}
		}
		pending, newest = append(pending, p), max(newest, p.Time)
	}
	if len(pending) == 0 {
		return nil
	}
	return flush()
}

// marshalFragment takes the times of showing, sorted, as the times of decoding.
func marshalFragment(codec ingest.Codec, sequence uint32, packets []ingest.Packet) ([]byte, error) {
	decoding := make([]int64, len(packets))
	for i, p := range packets {
		decoding[i] = ticks(p.Time)
	}
	slices.Sort(decoding)
	track, duration := &fmp4.PartTrack{ID: 1, BaseTime: uint64(decoding[0])}, ticks(fragment)
	for i, p := range packets {
		if i+1 < len(packets) {
			duration = decoding[i+1] - decoding[i]
		}
		sample := &fmp4.Sample{Duration: uint32(duration), PTSOffset: int32(ticks(p.Time) - decoding[i]), IsNonSyncSample: !p.Key, Payload: p.Units[0]}
		if codec != ingest.MJPEG {
			var err error
			if sample.Payload, err = h264.AVCC(p.Units).Marshal(); err != nil { // H.265 is framed alike
				return nil, err
			}
		}
		track.Samples = append(track.Samples, sample)
	}
	var buffer seekablebuffer.Buffer
	err := (&fmp4.Part{SequenceNumber: sequence, Tracks: []*fmp4.PartTrack{track}}).Marshal(&buffer)
	return buffer.Bytes(), err
}
