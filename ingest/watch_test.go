package ingest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"tubelet/internal/testcam"
)

const (
	clip     = "-f lavfi -i testsrc2=s=160x96:r=20:d=1 -c:v libx264 -preset ultrafast -pix_fmt yuv420p "
	password = "hunter@#/:%+2"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func video(t *testing.T, name, args string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, testcam.Make(path, args))
	return path
}

func camera(t *testing.T, path string, o testcam.Options) *testcam.Server {
	t.Helper()
	s, err := testcam.Start(path, o)
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func withPassword(url, password string) string {
	return strings.Replace(url, "://", "://viewer:"+password+"@", 1)
}

// watcher runs Watch until the test ends.
type watcher struct {
	t        *testing.T
	statuses chan Status
	packets  chan Packet
}

func watch(t *testing.T, src Source) watcher {
	w := watcher{t, make(chan Status, 1000), make(chan Packet, 10000)}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		err := Watch(t.Context(), src, func(_ context.Context, s *Session) error {
			for p := range s.Packets {
				w.packets <- p
			}
			return nil
		}, func(s Status) { w.statuses <- s })
		if err != nil {
			t.Error(err)
		}
	})
	return w
}

func next[T Status | Packet](t *testing.T, c <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-time.After(30 * time.Second):
		t.Fatalf("no %T came", v)
	}
	return v
}

func (w watcher) expect(reasons ...Reason) (s Status) {
	w.t.Helper()
	for _, want := range reasons {
		s = next(w.t, w.statuses)
		if s.Reason != want || (s.State == Online) != (want == Connected) || s.Detail == "" || strings.Contains(s.Detail, "hunter") {
			w.t.Fatalf("got %v, want %s", s, want)
		}
	}
	return s
}

func TestCredentials(t *testing.T) {
	t.Parallel()
	path := video(t, "a.mp4", clip)
	for _, digest := range []bool{false, true} {
		url := camera(t, path, testcam.Options{User: "viewer", Password: password, Digest: digest}).URL(0)
		if s := watch(t, Source{URL: withPassword(url, password)}).expect(Connected); s.Detail != "H.264, 160x96" {
			t.Errorf("got %v", s)
		}
		watch(t, Source{URL: url, User: "viewer", Password: password}).expect(Connected)
		watch(t, Source{URL: withPassword(url, "hunter3")}).expect(Unauthorized)
		watch(t, Source{URL: url}).expect(Unauthorized)
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	path := video(t, "a.mp4", clip)
	url := camera(t, path, testcam.Options{Faults: testcam.Faults{OneViewer: true}}).URL(0)
	watch(t, Source{URL: url}).expect(Connected)
	watch(t, Source{URL: url}).expect(Busy)
	watch(t, Source{URL: strings.Replace(url, "cam0", "hunter2", 1)}).expect(NotFound)

	url = camera(t, path, testcam.Options{Faults: testcam.Faults{UDPOnly: true}}).URL(0)
	watch(t, Source{URL: url}).expect(Connected)
	watch(t, Source{URL: url, Transport: "udp"}).expect(Connected)
	watch(t, Source{URL: url, Transport: "tcp"}).expect(Unsupported)

	watch(t, Source{URL: "webcam:" + filepath.Join(t.TempDir(), "unplugged")}).expect(Unreachable)
}

func TestSelfSignedCameraNeedsItsFingerprint(t *testing.T) {
	t.Parallel()
	signer := httptest.NewTLSServer(nil)
	signer.Close()
	url := camera(t, video(t, "a.mp4", clip), testcam.Options{TLS: signer.TLS}).URL(0)
	sum := fmt.Sprintf("%x", sha256.Sum256(signer.Certificate().Raw))
	if s := watch(t, Source{URL: url}).expect(Untrusted); !strings.Contains(s.Detail, sum) {
		t.Errorf("got %v", s)
	}
	watch(t, Source{URL: url, Fingerprint: strings.Repeat("0", 64)}).expect(Untrusted)
	watch(t, Source{URL: url, Fingerprint: sum}).expect(Connected)
}

func TestDeadCameraIsReportedOnceAndComesBack(t *testing.T) {
	t.Parallel()
	path := video(t, "a.mp4", clip)
	cam, err := testcam.Start(path, testcam.Options{})
	must(t, err)
	cam.Close()
	w := watch(t, Source{URL: withPassword(cam.URL(0), password)})
	w.expect(Unreachable)
	time.Sleep(time.Second) // time for retries, which must not be reported
	camera(t, path, testcam.Options{Port: cam.Port()})
	w.expect(Connected)
}

// cutWriter swallows what is written while the power is off.
type cutWriter struct {
	io.Writer
	off *atomic.Bool
}

func (w cutWriter) Write(b []byte) (int, error) {
	if w.off.Load() {
		return len(b), nil
	}
	return w.Writer.Write(b)
}

func TestPowerCut(t *testing.T) {
	t.Parallel()
	cam := camera(t, video(t, "a.mp4", clip), testcam.Options{})
	proxy, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { _ = proxy.Close() }()
	var off atomic.Bool
	forward := func(to, from net.Conn) {
		_, _ = io.Copy(cutWriter{to, &off}, from)
		_ = to.Close()
	}
	go func() {
		for near, err := proxy.Accept(); err == nil; near, err = proxy.Accept() {
			if far, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", cam.Port())); err == nil {
				go forward(near, far)
				go forward(far, near)
			}
		}
	}()
	w := watch(t, Source{URL: fmt.Sprintf("rtsp://%s/cam0", proxy.Addr()), Timeout: 1500 * time.Millisecond})
	w.expect(Connected)
	off.Store(true)
	w.expect(Silent)
	time.Sleep(500 * time.Millisecond) // a retry meets the silence too
	off.Store(false)
	w.expect(Connected)
}

func TestCameraThatSendsNothing(t *testing.T) {
	t.Parallel()
	url := camera(t, video(t, "a.mp4", clip), testcam.Options{Faults: testcam.Faults{Silent: true}}).URL(0)
	watch(t, Source{URL: url, Timeout: time.Hour}) // the test ends only if this one can be stopped
	watch(t, Source{URL: url, Timeout: time.Second}).expect(Silent)
}

func TestWaitsForAKeyframeWithoutReconnecting(t *testing.T) {
	t.Parallel()
	path := video(t, "a.mp4", "-f lavfi -i testsrc2=s=160x96:r=20:d=3 -preset ultrafast -pix_fmt yuv420p -g 600 -sc_threshold 0")
	w := watch(t, Source{URL: camera(t, path, testcam.Options{Faults: testcam.Faults{Skip: 1}}).URL(0), Timeout: 2 * time.Second})
	w.expect(WaitingForKeyframe, Connected)
	if p := next(t, w.packets); !p.Key || p.Time != 0 {
		t.Errorf("the first packet has Key %v at %v", p.Key, p.Time)
	}
}

func TestOfflineComesAfterPlay(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var story []string
	src := Source{URL: camera(t, video(t, "a.mp4", clip), testcam.Options{Once: true}).URL(0)}
	must(t, Watch(ctx, src, func(_ context.Context, s *Session) error {
		n := 0
		for range s.Packets {
			n++
		}
		story = append(story, fmt.Sprint(n, " packets"))
		return nil
	}, func(s Status) {
		if story = append(story, string(s.Reason)); len(story) == 4 {
			cancel()
		}
	}))
	if got := strings.Join(story, ", "); got != "connected, 20 packets, disconnected, not_found" {
		t.Errorf("got %s", got)
	}
}

func TestSlowReceiverResumesAtAKeyframe(t *testing.T) {
	f := newFeed(time.Hour, func() {})
	defer f.close()
	f.describe(Track{Codec: H264, Params: [][]byte{{0x67, 0}, {0x68, 0}}})
	key, delta := []byte{0x65, 0x80}, []byte{0x41, 0x80}
	f.put([][]byte{key}, 0)
	for range queueLength {
		f.put([][]byte{delta}, 0)
	}
	for range queueLength {
		<-f.packets
	}
	f.put([][]byte{delta}, 0)
	f.put([][]byte{key}, 0)
	if p := <-f.packets; !p.Key || len(p.Units) != 3 || f.session.Damaged.Load() != 2 {
		t.Errorf("got %+v with %d damaged", p, f.session.Damaged.Load())
	}
}

func TestAStandingQueueIsNotAddedTo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFeed(time.Hour, func() {})
		defer f.close()
		f.describe(Track{Codec: MJPEG})
		var longest time.Duration
		for n := range 600 { // the receiver takes one picture in two
			if f.put([][]byte{{0}}, 0); n%2 == 1 {
				longest = max(longest, time.Since((<-f.packets).Arrived))
			}
			time.Sleep(100 * time.Millisecond)
		}
		if longest > 2*maxStanding {
			t.Errorf("a picture waited %v", longest)
		}
	})
}

func TestHopelessSourcesAreNotRetried(t *testing.T) {
	good, text := video(t, "a.mp4", clip), filepath.Join(t.TempDir(), "notes.txt")
	must(t, os.WriteFile(text, []byte("some words"), 0o600))
	try := func(path, want string) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		err := Watch(ctx, Source{URL: path, Loop: true}, func(context.Context, *Session) error { return errors.New("played") }, func(Status) { cancel() })
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	try(good+".gone", "a.mp4.gone: no such file")
	try(text, "notes.txt: this is not a video")
	try(video(t, "a.wav", "-f lavfi -i sine=d=0.1"), "a.wav: there is no video track")
	t.Setenv("PATH", t.TempDir())
	try(good, "FFmpeg was not found")
}
