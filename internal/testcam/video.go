package testcam

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph264"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph265"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtpmjpeg"
	"github.com/pion/rtp"

	"tubelet/ingest/ffmpeg"
	"tubelet/ingest/mkv"
)

// Make writes a video with FFmpeg. args is split at spaces, and gives the input and the encoding:
// "-f lavfi -i testsrc2=s=320x180:r=15:d=2 -pix_fmt yuv420p".
func Make(path, args string) error {
	all := slices.Concat([]string{"-nostdin", "-v", "error", "-y"}, strings.Fields(args), []string{"file:" + path})
	if out, err := exec.Command("ffmpeg", all...).CombinedOutput(); err != nil {
		return fmt.Errorf("making %s: %w: %s", path, err, out)
	}
	return nil
}

type frame struct {
	due, shown time.Duration
	key        bool
	packets    []*rtp.Packet
}

// video is a file as RTP packets, which all viewers share.
type video struct {
	format format.Format
	frames []frame
	length time.Duration
}

func load(path string, faults Faults) (*video, error) {
	input, err := ffmpeg.FileInput(path)
	if err != nil {
		return nil, err
	}
	p, err := ffmpeg.Start(context.Background(), append(input, "-map", "0:V:0", "-c", "copy", "-f", "matroska", "pipe:1"), nil, nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = p.Close() }()
	r := mkv.NewReader(p.Stdout)
	var blocks []mkv.Block
	for b, err := r.Read(); !errors.Is(err, io.EOF); b, err = r.Read() {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		blocks = append(blocks, b)
	}
	if len(blocks) == 0 {
		return nil, fmt.Errorf("%s: %w", path, p.Fault())
	}
	v, err := packetize(r.Track, blocks, faults)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return v, nil
}

func packetize(track mkv.Track, blocks []mkv.Block, faults Faults) (*video, error) {
	forma, encode, err := encoder(track, faults.NoParamsInSDP)
	if err != nil {
		return nil, err
	}
	// Frames leave in decoding order at the pace of showing order, as they do from an encoder.
	times := make([]time.Duration, len(blocks))
	for i, b := range blocks {
		times[i] = b.Time
	}
	slices.Sort(times)
	span := times[len(times)-1] - times[0]
	v := &video{format: forma, length: span + max(span/time.Duration(max(len(times)-1, 1)), 10*time.Millisecond)}
	for i, b := range blocks {
		if b.Key && !faults.NoParamsInStream {
			b.Units = slices.Concat(track.Params, b.Units)
		}
		packets, err := encode(b.Units)
		if err != nil {
			return nil, err
		}
		v.frames = append(v.frames, frame{due: times[i] - times[0], shown: b.Time - times[0], key: b.Key, packets: packets})
	}
	return v, nil
}

func encoder(track mkv.Track, bare bool) (format.Format, func([][]byte) ([]*rtp.Packet, error), error) {
	const payloadType, payloadSize = 96, 1400
	var sets [3][]byte
	if !bare {
		copy(sets[:], track.Params)
	}
	switch track.Codec {
	case mkv.H264:
		e := &rtph264.Encoder{PayloadType: payloadType, PayloadMaxSize: payloadSize, PacketizationMode: 1}
		return &format.H264{PayloadTyp: payloadType, PacketizationMode: 1, SPS: sets[0], PPS: sets[1]}, e.Encode, e.Init()
	case mkv.H265:
		e := &rtph265.Encoder{PayloadType: payloadType, PayloadMaxSize: payloadSize}
		return &format.H265{PayloadTyp: payloadType, VPS: sets[0], SPS: sets[1], PPS: sets[2]}, e.Encode, e.Init()
	case mkv.MJPEG:
		e := &rtpmjpeg.Encoder{PayloadMaxSize: payloadSize}
		return &format.MJPEG{}, func(units [][]byte) ([]*rtp.Packet, error) { return e.Encode(units[0]) }, e.Init()
	}
	return nil, nil, errors.New("a test camera plays only H.264, H.265 or MJPEG; convert the video first")
}
