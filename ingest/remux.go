package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"tubelet/ingest/ffmpeg"
	"tubelet/ingest/mkv"
)

// errConvert says that the video cannot be passed on as it is.
var errConvert = fault{Unsupported, "the video cannot be read; set the source to H.264, H.265 or MJPEG"}

// remux has FFmpeg read a source and hand over its packets as Matroska.
type remux struct {
	input   []string
	stdin   io.Reader
	unblock func()  // ends a read of stdin, if that can block
	speed   float64 // the most stream time to pass on in a second; 0 for no limit
	convert bool    // encode as MJPEG rather than copy
	webcam  bool    // report the mode in use
}

// copyOrConvert tries a source as it is and then, if need be, converted.
func copyOrConvert(receive func(convert bool) error) error {
	if err := receive(false); !errors.Is(err, errConvert) {
		return err
	}
	return receive(true)
}

func (s Source) receiveFile(ctx context.Context, f *feed) error {
	input, err := ffmpeg.FileInput(s.URL)
	if err != nil {
		return fatal{err}
	}
	err = copyOrConvert(func(convert bool) error {
		return remux{input: append([]string{"-stream_loop", "-1"}, input...), speed: 1, convert: convert}.run(ctx, f)
	})
	if why, ok := errors.AsType[fault](err); ok && why.reason == Unsupported {
		return fatal{fmt.Errorf("%s: %w", s.URL, err)}
	}
	return err
}

// receiveURL gives FFmpeg the URL in a one-line playlist on its standard input, which `ps` does not
// show. The file protocol is not allowed, so nothing that the server says can reach a local file.
func (s Source) receiveURL(ctx context.Context, f *feed, r remux) error {
	u, err := s.address()
	if err != nil {
		return err
	}
	r.stdin = strings.NewReader("ffconcat version 1.0\nfile '" + strings.ReplaceAll(u.String(), "'", `'\''`) + "'\n")
	r.input = []string{
		"-protocol_whitelist", "pipe,http,https,rtmp,rtmps,tcp,tls,crypto,httpproxy", "-format_whitelist", "concat,hls," + ffmpeg.Formats,
		"-f", "concat", "-safe", "0", "-auto_convert", "0", "-probesize", "32", "-i", "pipe:0",
	}
	return r.run(ctx, f)
}

func (r remux) args() []string {
	codec := []string{"-c:v", "copy"}
	if r.convert {
		codec = []string{"-c:v", "mjpeg", "-q:v", "3", "-pix_fmt", "yuvj420p", "-threads", "1", "-fps_mode", "vfr"}
	}
	return slices.Concat([]string{"-fflags", "+genpts"}, r.input,
		[]string{"-map", "0:V:0", "-map_metadata", "-1", "-map_chapters", "-1"}, codec,
		[]string{"-f", "matroska", "-live", "1", "-cluster_size_limit", "0", "-cluster_time_limit", "0", "-write_crc32", "0", "-flush_packets", "1", "pipe:1"})
}

func (r remux) run(ctx context.Context, f *feed) error {
	f.allow(f.timeout) // FFmpeg listens for some seconds before it passes anything on
	p, err := ffmpeg.Start(ctx, r.args(), r.stdin, nil)
	if err != nil {
		return err
	}
	defer func() { _ = p.Close() }()
	video := mkv.NewReader(p.Stdout)
	err = r.relay(ctx, p, video, f)
	if r.unblock != nil {
		r.unblock()
	}
	switch {
	case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		return err
	case f.started:
		return errEnded
	}
	return r.failure(p)
}

func (r remux) relay(ctx context.Context, p *ffmpeg.Process, video *mkv.Reader, f *feed) error {
	block, err := video.Read()
	if err != nil {
		return err
	}
	in, _ := p.Input()
	t := video.Track
	track := Track{Codec: Codec(t.Codec), Params: t.Params}
	if track.Codec != H264 && track.Codec != H265 && track.Codec != MJPEG {
		return errConvert
	}
	if math.Abs(t.Aspect*float64(t.Height)-float64(t.Width)) > 1 {
		track.Aspect = t.Aspect
	}
	if !r.convert {
		track.Rotate = in.Rotate
	}
	if r.webcam {
		f.mode = "; the webcam gives " + in.Video
	}
	f.describe(track)

	began, first := time.Now(), block.Time
	for ; err == nil; block, err = video.Read() {
		if r.speed > 0 {
			wait := time.Duration(float64(block.Time-first)/r.speed) - time.Since(began)
			if wait > time.Minute { // a jump in the timestamps
				began, first = time.Now(), block.Time
			} else if wait > 0 {
				f.allow(wait)
				if err := sleep(ctx, wait); err != nil {
					return err
				}
			}
		}
		if len(block.Units) > 0 {
			f.put(block.Units, block.Time)
		}
	}
	return err
}

// failure explains why FFmpeg ended before the first picture.
func (r remux) failure(p *ffmpeg.Process) error {
	_, opened := p.Input()
	switch {
	case p.Killed():
		return fault{DecoderFailed, p.Fault().Error()}
	case opened && !r.convert:
		return errConvert
	case p.Said("Connection refused", "Failed to resolve", "No route to host", "Connection timed out", "Network is unreachable"):
		return errUnreachable
	case p.Said("401 Unauthorized", "403 Forbidden", "Incorrect username/password", "No credentials set"):
		return refusal(401)
	case p.Said("404 Not Found", "StreamNotFound", "No such stream"):
		return refusal(404)
	}
	return fault{Unsupported, p.Fault().Error()}
}
