package ingest

import (
	"context"
	"errors"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"tubelet/ingest/ffmpeg"
)

var (
	errNoWebcam = fault{Unreachable, "the webcam cannot be opened; check that it is plugged in, that no other program uses it and that this one may"}
	dshowVideo  = regexp.MustCompile(`"(.+)" \(video\)`)
)

func (s Source) receiveWebcam(ctx context.Context, f *feed) error {
	device := s.URL[len(webcamPrefix):]
	if runtime.GOOS == "windows" {
		// DirectShow has only names. Listing them always ends in an error status.
		list, _ := exec.CommandContext(ctx, "ffmpeg", "-hide_banner", "-list_devices", "1", "-f", "dshow", "-i", "none").CombinedOutput()
		device = dshowName(string(list), device)
	}
	for _, mode := range webcamModes(runtime.GOOS, device) {
		if err := mode.run(ctx, f); f.started || ctx.Err() != nil || errors.Is(err, ffmpeg.ErrMissing) {
			return err
		}
	}
	return errNoWebcam
}

// webcamModes lists the ways to open a device, best first. Left to itself, V4L2 picks a large raw
// picture that USB carries at 5 fps, and AVFoundation asks for 29.97 fps, which cameras refuse.
func webcamModes(goos, device string) []remux {
	driver, mjpeg := "v4l2", "-input_format"
	switch goos {
	case "darwin":
		driver, mjpeg, device = "avfoundation", "", device+":none"
	case "windows":
		driver, mjpeg, device = "dshow", "-vcodec", "video="+device
	default:
		if _, err := strconv.Atoi(device); err == nil {
			device = "/dev/video" + device
		}
	}
	mode := func(convert bool, options string) remux {
		return remux{input: slices.Concat([]string{"-f", driver}, strings.Fields(options), []string{"-i", device}), convert: convert, webcam: true}
	}
	best := mode(true, "-video_size 1280x720 -framerate 30")
	if mjpeg != "" {
		best = mode(false, mjpeg+" mjpeg -video_size 1280x720 -framerate 30")
	}
	return []remux{best, mode(true, "-video_size 640x480 -framerate 30"), mode(true, "-framerate 30"), mode(true, "")}
}

// dshowName turns a number into the name of that video device in FFmpeg's list.
func dshowName(list, device string) string {
	names := dshowVideo.FindAllStringSubmatch(list, -1)
	if n, err := strconv.Atoi(device); err == nil && n >= 0 && n < len(names) {
		return names[n][1]
	}
	return device
}
