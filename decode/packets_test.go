package decode_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pion/rtp"

	"tubelet/decode"
	"tubelet/ingest"
	"tubelet/internal/testcam"
)

func camera(t *testing.T, path string, o testcam.Options) ingest.Source {
	t.Helper()
	s, err := testcam.Start(path, o)
	must(t, err)
	t.Cleanup(s.Close)
	return ingest.Source{URL: s.URL(0)}
}

// live returns the first n frames of one connection, and the count of damaged ones.
func live(t *testing.T, src ingest.Source, n int) (frames []decode.Frame, damaged int64) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	src.Timeout = time.Minute
	out := make(chan decode.Frame)
	var err error
	go func() {
		defer close(out)
		err = ingest.Watch(ctx, src, func(ctx context.Context, s *ingest.Session) error {
			defer func() { damaged = s.Damaged.Load() }()
			return decode.Packets(ctx, s, small, out)
		}, func(s ingest.Status) {
			if s.State != ingest.Online {
				t.Log(s)
				cancel()
			}
		})
	}()
	for f := range out {
		if frames = append(frames, f); len(frames) == n {
			cancel()
		}
	}
	must(t, err)
	if len(frames) < n {
		t.Fatalf("got only %s", timeline(frames))
	}
	return frames[:n], damaged
}

func TestCameraGivesTheFramesOfItsFile(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		args   string
		faults testcam.Faults
	}{
		"H.264":               {args: h264},
		"B-frames":            {args: "-pix_fmt yuv420p"},
		"H.265":               {args: h265},
		"MJPEG":               {args: "-vf scale=320:176,setsar=1 -c:v mjpeg -pix_fmt yuvj420p -huffman default"},
		"pixels not square":   {args: h264 + "-vf scale=120:90"},
		"sets only in SDP":    {h264, testcam.Faults{NoParamsInStream: true}},
		"sets only in stream": {h265, testcam.Faults{NoParamsInSDP: true}},
		"no marker bits":      {h264, testcam.Faults{Alter: func(_ int, h *rtp.Header) bool { h.Marker = false; return true }}},
		"clock wraps":         {h264, testcam.Faults{Alter: func(_ int, h *rtp.Header) bool { h.Timestamp -= 45000; return true }}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := video(t, "a.mp4", pattern+"-t 1 "+c.args)
			want, began := file(t, path, small), time.Now()
			got, _ := live(t, camera(t, path, testcam.Options{Faults: c.faults}), 5)
			if timeline(got) != "0 250 500 750 1000" {
				t.Errorf("got %s", timeline(got))
			}
			for i, f := range got {
				if d := distance(f, want[i%4]); d > 1 || !f.Arrived.After(began) {
					t.Errorf("frame %d, %s, differs by %.1f and arrived %v after the last", i, size(f), d, f.Arrived.Sub(began))
				}
				began = f.Arrived
			}
		})
	}
}

func TestCameraClock(t *testing.T) {
	t.Parallel()
	path := video(t, "a.mp4", pattern+h264+"-g 20")
	jump := func(seconds int32) func(int, *rtp.Header) bool {
		return func(n int, h *rtp.Header) bool {
			if n >= 10 {
				h.Timestamp += uint32(seconds * 90000)
			}
			return true
		}
	}
	for name, c := range map[string]struct {
		alter func(int, *rtp.Header) bool
		want  string
	}{
		"jumps ahead":            {jump(3600), "0 250 | 500 750 1000"},
		"jumps back":             {jump(-3600), "0 250 | 500 750 1000"},
		"half the declared rate": {func(_ int, h *rtp.Header) bool { h.Timestamp *= 2; return true }, "0 300 500 800 1000"},
		"one frame a second":     {func(_ int, h *rtp.Header) bool { h.Timestamp *= 20; return true }, "0 1000 2000 3000 4000"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got, _ := live(t, camera(t, path, testcam.Options{Faults: testcam.Faults{Alter: c.alter}}), 5); timeline(got) != c.want {
				t.Errorf("got %s, want %s", timeline(got), c.want)
			}
		})
	}
}

func TestCameraChangesSize(t *testing.T) {
	t.Parallel()
	wide := video(t, "a.ts", pattern+h264+"-t 0.5")
	square := video(t, "b.ts", "-f lavfi -i testsrc2=s=96x96:r=20:d=1"+h264+"-output_ts_offset 0.5")
	got, _ := live(t, camera(t, write(t, "both.ts", read(t, wide), read(t, square)), testcam.Options{}), 4)
	if d := distance(got[2], file(t, square, small)[0]); timeline(got) != "0 250 | 500 750" || d > 1 {
		t.Errorf("got %s, and a frame of %s that differs by %.1f", timeline(got), size(got[2]), d)
	}
}

func TestLossGivesNoDamagedFrame(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		args  string
		alter func(int, *rtp.Header) bool
	}{
		"RTP packet":            {h264 + "-g 30", func(n int, h *rtp.Header) bool { return n != 3 || !h.Marker }},
		"before it was sent":    {h264 + `-g 30 -bsf:v noise=drop=eq(n\,3)`, nil},
		"H.265, before sending": {h265 + `:bframes=0:keyint=30:min-keyint=30:open-gop=0 -bsf:v noise=drop=eq(n\,3)`, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			src := camera(t, video(t, "a.mkv", pattern+c.args), testcam.Options{Faults: testcam.Faults{Alter: c.alter}})
			if got, damaged := live(t, src, 3); timeline(got) != "0 | 1500 1750" || damaged == 0 {
				t.Errorf("got %s with %d damaged", timeline(got), damaged)
			}
		})
	}
}

func TestRemuxedSourcesGiveTheFramesOfTheirFile(t *testing.T) {
	t.Parallel()
	for name, args := range map[string]string{
		"loop.mp4":     "-pix_fmt yuv420p",
		"loop.ts":      h264,
		"loop.avi":     "-c:v mpeg4 -q:v 2",
		"loop 265.mkv": h265,
		"loop sar.mkv": h264 + "-aspect 1",
		"http.mp4":     h264,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := video(t, name, pattern+"-t 1 "+args)
			src, n := ingest.Source{URL: path, Loop: true}, 6
			if strings.HasPrefix(name, "http") {
				server := httptest.NewServer(http.FileServerFS(os.DirFS(filepath.Dir(path))))
				defer server.Close()
				src, n = ingest.Source{URL: server.URL + "/" + name}, 4
			}
			want := file(t, path, small)
			got, _ := live(t, src, n)
			for i, f := range got {
				if d := distance(f, want[i%4]); d > 4 || f.Cut {
					t.Errorf("frame %d of %s, %s, differs by %.1f", i, timeline(got), size(f), d)
				}
			}
		})
	}
}

func TestLoopedPhoneVideoIsUpright(t *testing.T) {
	t.Parallel()
	for _, path := range sharedClips(t, "decord_video_*") {
		got, _ := live(t, ingest.Source{URL: path, Loop: true}, 1)
		if d := distance(got[0], file(t, path, small)[0]); d > 4 {
			t.Errorf("%s: %s differs by %.1f", path, size(got[0]), d)
		}
	}
}

func TestPacketsEndWithTheSession(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	out := make(chan decode.Frame, 16)
	src := camera(t, video(t, "a.mp4", pattern+"-t 1 -pix_fmt yuv420p"), testcam.Options{Once: true})
	must(t, ingest.Watch(ctx, src, func(ctx context.Context, s *ingest.Session) error {
		defer cancel()
		must(t, decode.Packets(ctx, s, small, out))
		return nil
	}, func(ingest.Status) {}))
	if len(out) != 4 {
		t.Errorf("got %d frames, want 4", len(out))
	}
}

func TestNoFrameWaitsForTheNextPacket(t *testing.T) {
	t.Parallel()
	for _, args := range []string{h264, h265 + ":bframes=0", "-c:v mjpeg"} {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		src := ingest.Source{URL: video(t, "a.mkv", pattern+args), Loop: true}
		must(t, ingest.Watch(ctx, src, func(ctx context.Context, s *ingest.Session) error {
			defer cancel()
			packets, out := make(chan ingest.Packet, 1), make(chan decode.Frame)
			go func() {
				defer close(out)
				_ = decode.Packets(ctx, &ingest.Session{Track: s.Track, Packets: packets}, decode.Options{Short: 64}, out)
			}()
			for i := range 5 {
				p := <-s.Packets
				packets <- p
				if f := <-out; !f.Arrived.Equal(p.Arrived) {
					t.Errorf("%s: packet %d did not give its frame", args, i)
					break
				}
			}
			return nil
		}, func(ingest.Status) {}))
	}
}

func TestUndecodablePacketsAreAnError(t *testing.T) {
	t.Parallel()
	packets := make(chan ingest.Packet)
	go func() {
		for at := time.Duration(0); ; at += time.Second {
			select {
			case packets <- ingest.Packet{Units: [][]byte{[]byte("not a picture")}, Time: at, Key: true}:
				time.Sleep(10 * time.Millisecond)
			case <-t.Context().Done():
				return
			}
		}
	}()
	o := small
	o.Timeout = time.Second
	err := decode.Packets(t.Context(), &ingest.Session{Track: ingest.Track{Codec: ingest.MJPEG}, Packets: packets}, o, nil)
	if !strings.Contains(fmt.Sprint(err), "FFmpeg") {
		t.Errorf("got %v", err)
	}
}
