package main

import (
	"fmt"
	"time"

	"tubelet/tamper"
)

// An altered video is sound, then altered from onset until repair, then sound again.
const (
	onset  = 8 * time.Second
	repair = 53 * time.Second
	length = 65 * time.Second
)

// alteration is one way to change a 640x360 video of four frames a second.
type alteration struct {
	name string
	want tamper.Kind
	// filter makes the altered picture from the sound one.
	filter string
	// camera is what the camera adds to both pictures: noise, an overlay, a frame rate.
	camera string
	// encoder is FFmpeg's output options.
	encoder string
	// fromStart alters the video from its first frame, and has no repair.
	fromStart bool
}

const (
	clock = `drawtext=text='2031-05-06 %{pts\:gmtime\:0\:%T}':x=10:y=10:fontsize=22:fontcolor=white:borderw=1,` +
		`drawtext=text='Camera 1':x=w-tw-10:y=h-34:fontsize=22:fontcolor=white:borderw=1`
	noisy        = "noise=c0s=6:c0f=t"
	noisyClocked = noisy + "," + clock
	veryNoisy    = "noise=c0s=24:c0f=t," + clock
	// still repeats the first frame, at a camera's frame rate.
	still = "trim=end_frame=1,fps=10,tpad=stop=-1:stop_mode=clone"
	// stuck is a still picture that holds one frame's noise.
	stuck = noisy + "," + still
	// shade is a smooth and uneven field, as of something held against the lens.
	shade = "scale=4:3,hflip,vflip,scale=64:36,gblur=sigma=5,scale=640:360"

	h264  = "-c:v libx264 -preset veryfast -tune zerolatency "
	h265  = "-c:v libx265 -preset ultrafast -tune zerolatency -x265-params log-level=error:pools=none:"
	crf26 = h264 + "-crf 26 -g 8"
)

// dim scales the brightness and the colour, as less light does.
func dim(gain float64) string {
	return fmt.Sprintf("lutyuv=y=16+(val-16)*%[1]g:u=128+(val-128)*%[1]g:v=128+(val-128)*%[1]g", gain)
}

// blend mixes a picture with a still pattern of brightness, drawn at 64x36.
func blend(mode, pattern string) string {
	return fmt.Sprintf("format=gray[p];color=s=64x36:r=4,format=gray,geq=lum='%s',scale=640:360[q];[p][q]blend=all_mode=%s", pattern, mode)
}

// shift moves the view sideways by some pixels. What comes into view is the rest of the picture, upside down.
func shift(pixels int) string {
	return fmt.Sprintf("split[p][q];[q]vflip[r];[p][r]hstack,crop=640:360:%d:0", pixels)
}

func alterations() []alteration {
	seen := func(name string, want tamper.Kind, filter, camera string) alteration {
		return alteration{name: name, want: want, filter: filter, camera: camera, encoder: crf26}
	}
	all := []alteration{
		seen("black", tamper.Covered, "drawbox=c=black:t=fill", noisyClocked),
		seen("grey-heavy-noise", tamper.Covered, "drawbox=c=gray:t=fill", veryNoisy),
		seen("hand", tamper.Covered, shade, noisyClocked),
		seen("tape-left-3/4", tamper.Covered, "drawbox=w=480:c=0x302820:t=fill", noisyClocked),
		seen("paper-top-3/4", tamper.Covered, "drawbox=h=270:c=white:t=fill", noisy),
		{name: "grey-from-start", want: tamper.Covered, filter: "drawbox=c=gray:t=fill", camera: veryNoisy, encoder: crf26, fromStart: true},
		seen("gblur-6", tamper.Blurred, "gblur=sigma=6", noisyClocked),
		seen("gblur-6-heavy-noise", tamper.Blurred, "gblur=sigma=6", veryNoisy),
		seen("spray", tamper.Blurred, "gblur=sigma=8,eq=contrast=0.4:brightness=0.15", noisyClocked),
		seen("boxblur-15", tamper.Blurred, "boxblur=15", noisyClocked),
		seen("turned-away", tamper.Moved, "hflip,vflip", noisyClocked),
		seen("turned-a-third", tamper.Moved, shift(214), noisyClocked),
		seen("nudged", tamper.None, shift(40), noisyClocked),
		seen("light-off", tamper.None, dim(0.15), noisyClocked),
		seen("night", tamper.None, dim(0.12), "noise=c0s=14:c0f=t,"+clock),
		seen("side-light", tamper.None, blend("multiply", "20+235*pow(X/W,2)"), noisyClocked),
		seen("infrared", tamper.None, "hue=s=0,eq=gamma=1.6:contrast=0.7,gblur=sigma=1,vignette=PI/3.5", veryNoisy),
		seen("headlights", tamper.None, dim(0.3)+","+blend("screen", "255*exp(-(pow(X-mod(T*9,W),2)+pow(Y-H/2,2))/200)"), noisy),
		seen("wind", tamper.None, "crop=608:342:16+7*sin(t*17)+4*sin(t*7):9+5*sin(t*13+1)+3*sin(t*5),scale=640:360", noisy),
		seen("rain", tamper.None, "format=gray[p];color=s=320x12:r=4,format=gray,geq=lum='200*gt(random(0),0.95)',scale=640:360[q];[p][q]blend=all_mode=screen", noisy),
		seen("lorry", tamper.None, "drawbox=x=40:y=90:w=360:h=250:c=0xd0d0d0:t=fill", noisyClocked),
	}
	encoders := []struct{ name, options string }{
		{"h264-crf23", h264 + "-crf 23 -g 20"},
		{"h264-crf30", "-c:v libx264 -preset veryfast -crf 30 -g 40"},
		{"h264-2M", h264 + "-b:v 2M -maxrate 2M -bufsize 2M -g 20"},
		{"h264-1M-lookahead", "-c:v libx264 -preset veryfast -b:v 1M -minrate 1M -maxrate 1M -bufsize 1M -nal-hrd cbr -g 20"},
		{"h264-300k-lookahead", "-c:v libx264 -preset veryfast -b:v 300k -maxrate 300k -bufsize 600k -g 20"},
		{"h264-500k", h264 + "-b:v 500k -maxrate 500k -bufsize 1000k -g 20"},
		{"h264-100k", h264 + "-b:v 100k -maxrate 100k -bufsize 200k -g 40"},
		{"h265-crf28", h265 + "keyint=20:crf=28"},
		{"mjpeg", "-c:v mjpeg -pix_fmt yuvj420p -q:v 5"},
	}
	for _, e := range encoders {
		all = append(all,
			alteration{name: "frozen-" + e.name, want: tamper.Frozen, filter: stuck, camera: "null", encoder: e.options},
			alteration{name: "frozen-clock-" + e.name, want: tamper.Frozen, filter: stuck, camera: clock, encoder: e.options, fromStart: true},
			alteration{name: "calm-" + e.name, filter: still, camera: noisyClocked, encoder: e.options, fromStart: true},
			alteration{name: "calm-faint-" + e.name, filter: still, camera: "noise=c0s=2:c0f=t", encoder: e.options, fromStart: true},
		)
	}
	return all
}

// graph is the FFmpeg filter graph that makes the altered video.
func (a alteration) graph() string {
	if a.fromStart {
		return a.filter + ",format=yuv420p," + a.camera
	}
	sound := "null"
	if a.want == tamper.Frozen {
		sound = "fps=10," + noisy
	}
	return fmt.Sprintf("split[a][b];[a]%s[sound];[b]%s[altered];[sound][altered]overlay=enable='between(t,%g,%g)',%s",
		sound, a.filter, onset.Seconds(), repair.Seconds(), a.camera)
}
