package ffmpeg

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Formats lists the demuxers that may read a source. None of them follows a reference to another
// file, as a playlist would. Audio formats are here so that they are refused for what they are.
const Formats = "mov,matroska,avi,mpegts,mpeg,flv,live_flv,asf,ogg,nut,mxf,dv,rm,wtv,dhav,ivf,obu,gif,apng," +
	"h264,hevc,m4v,mpegvideo,mjpeg,mpjpeg,jpeg_pipe,yuv4mpegpipe,wav,mp3,aac,flac"

// MaxPixels is the largest picture that is decoded: a little over 8K.
const MaxPixels = "40000000"

// FileInput returns the arguments that open path, whatever its name, as one local video file.
func FileInput(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() {
		var f *os.File
		if f, err = os.Open(path); err == nil {
			err = f.Close()
		}
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: no such file; check the path", path)
	case err != nil:
		return nil, fmt.Errorf("%s: %w; check the path and its permissions", path, errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: this is a folder, a pipe or a device; name a video file", path)
	case info.Size() == 0:
		return nil, fmt.Errorf("%s: the file is empty; copy or record it again", path)
	}
	return []string{"-protocol_whitelist", "file", "-format_whitelist", Formats, "-max_pixels", MaxPixels, "-i", "file:" + path}, nil
}

// CutOff waits for the child to end, and reports whether its input stopped short of its stated length.
func (p *Process) CutOff() bool { return p.Said("moov atom not found", "partial file") }

// Fault waits for the child to end, and says in one line why it could not read its input.
func (p *Process) Fault() error {
	in, opened := p.Input()
	switch {
	case p.Killed():
		return errors.New("FFmpeg crashed or was killed; check this machine's free memory if this repeats")
	case p.Said("Unrecognized option"):
		return errors.New("this FFmpeg is too old; install version 5.1 or later")
	case p.CutOff() && !p.Said("detected only with low score"): // that is, by its name alone
		return errors.New("the video is cut off or still being written; copy or record it again")
	case p.Said("exceeds specified max pixel count"):
		return errors.New("the picture is larger than 40 megapixels; use a smaller one")
	case p.Said("Device creation failed", "Unrecognized hwaccel", "Device setup failed"):
		return errors.New("FFmpeg cannot use that hardware decoder; choose one from `ffmpeg -hwaccels`, or none")
	case p.Said("matches no streams"):
		return errors.New("there is no video track; give a source with a picture")
	case p.Said("Decoder (codec", "no decoder found"):
		return errors.New("this FFmpeg has no decoder for the video; install a fuller build, or convert it to H.264")
	case !opened && in.Format == "":
		return errors.New("this is not a video in a known format; give MP4, MKV, AVI, MPEG-TS or the like")
	}
	return errors.New("FFmpeg cannot decode the video; check that it plays")
}
