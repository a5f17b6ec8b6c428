package ingest

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/icholy/digest"
)

func serve(t *testing.T, h http.HandlerFunc) string {
	s := httptest.NewServer(h)
	t.Cleanup(s.Close)
	return s.URL
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

// guarded lets only the viewer through, by Basic or Digest authentication.
func guarded(byDigest bool, h http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		user, got, _ := r.BasicAuth()
		ok, ask := user == "viewer" && got == password, `Basic realm="cam"`
		if byDigest {
			challenge := &digest.Challenge{Realm: "cam", Nonce: "1"}
			want, _ := digest.Digest(challenge, digest.Options{Method: r.Method, URI: r.RequestURI, Username: "viewer", Password: password})
			ok, ask = strings.Contains(r.Header.Get("Authorization"), want.Response), challenge.String()
		}
		if !ok {
			w.Header().Set("WWW-Authenticate", ask)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		h(w, r)
	}
}

func TestHTTPMJPEGIsTimedByArrival(t *testing.T) {
	t.Parallel()
	image := read(t, video(t, "a.jpg", "-f lavfi -i testsrc2=s=160x96 -frames:v 1"))
	for _, byDigest := range []bool{false, true} {
		url := serve(t, guarded(byDigest, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary=not-the-one-in-use")
			for sleep(r.Context(), 200*time.Millisecond) == nil {
				_, _ = fmt.Fprintf(w, "--frame\r\nContent-Type: image/jpeg\r\n\r\n%s\r\n", image)
				w.(http.Flusher).Flush()
			}
		}))
		watch(t, Source{URL: withPassword(url, "hunter3")}).expect(Unauthorized)
		w := watch(t, Source{URL: withPassword(url, password)})
		first := next(t, w.packets)
		for range 3 {
			p := next(t, w.packets)
			if gap := p.Arrived.Sub(first.Arrived); (p.Time-gap).Abs() > 100*time.Millisecond || !bytes.Equal(p.Units[0], image) {
				t.Errorf("a picture of %d bytes at %v arrived at %v", len(p.Units[0]), p.Time, gap)
			}
		}
	}
}

// expectRealTime takes most of a one-second clip, and fails if any of it comes early.
func (w watcher) expectRealTime(began time.Time) {
	w.t.Helper()
	w.expect(Connected)
	for p := next(w.t, w.packets); p.Time < 900*time.Millisecond; p = next(w.t, w.packets) {
		if early := p.Time - p.Arrived.Sub(began); early > 100*time.Millisecond {
			w.t.Fatalf("the packet for %v came %v early", p.Time, early)
		}
	}
}

func TestVideoOverHTTPPlaysInRealTime(t *testing.T) {
	t.Parallel()
	for name, args := range map[string]string{
		"it's.mp4":     clip,
		"a.m3u8":       clip + "-g 10 -hls_time 0.5 -hls_list_size 0",
		"fmp4.m3u8":    clip + "-g 10 -hls_time 0.5 -hls_list_size 0 -hls_segment_type fmp4",
		"a.webm":       clip + "-c:v libvpx-vp9 -deadline realtime",
		"chunked.ts":   clip,
		"chunked.webm": clip + "-c:v libvpx-vp9 -deadline realtime",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := video(t, name, strings.Replace(args, " -preset ultrafast", "", 1)+" -bf 0")
			data := read(t, path)
			url := serve(t, guarded(name == "a.webm", func(w http.ResponseWriter, r *http.Request) {
				args, _ := filepath.Glob("/proc/[0-9]*/cmdline")
				for _, file := range args {
					if line, _ := os.ReadFile(file); bytes.HasPrefix(line, []byte("ffmpeg")) && bytes.Contains(line, []byte("hunter")) {
						t.Errorf("a secret shows in %q", line)
					}
				}
				if strings.HasPrefix(name, "chunked") {
					w.(http.Flusher).Flush()
					_, _ = w.Write(data)
					return
				}
				http.ServeFile(w, r, filepath.Join(filepath.Dir(path), r.URL.Path))
			}))
			began := time.Now()
			watch(t, Source{URL: withPassword(url, password) + "/" + name + "?token=hunter2"}).expectRealTime(began)
		})
	}
}

func TestLiveHLSGoesOnPastItsFirstPlaylist(t *testing.T) {
	t.Parallel()
	dir := filepath.Dir(video(t, "a.m3u8", clip+"-vf loop=3:20,setpts=N/20/TB -g 20 -hls_time 1 -hls_list_size 0"))
	began := time.Now()
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/live.m3u8" {
			http.ServeFile(w, r, filepath.Join(dir, r.URL.Path))
			return
		}
		_, _ = io.WriteString(w, "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n")
		for i := range min(2+int(time.Since(began).Seconds()), 4) {
			_, _ = fmt.Fprintf(w, "#EXTINF:1,\na%d.ts\n", i)
		}
	})
	w := watch(t, Source{URL: url + "/live.m3u8"})
	w.expect(Connected)
	for first := next(t, w.packets); next(t, w.packets).Time-first.Time < 2500*time.Millisecond; {
		if len(w.statuses) > 0 {
			t.Fatal(<-w.statuses)
		}
	}
}

func TestLoopPlaysInRealTimeAndGoesOn(t *testing.T) {
	t.Parallel()
	path, began := video(t, "a.mp4", clip+"-t 0.3"), time.Now()
	watch(t, Source{URL: path, Loop: true}).expectRealTime(began)
}

func TestRTMP(t *testing.T) {
	t.Parallel()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	url := fmt.Sprintf("rtmp://%s/live/k3y", l.Addr())
	must(t, l.Close())
	path := video(t, "a.mp4", clip)
	w := watch(t, Source{URL: url})
	w.expect(Unreachable)
	server := exec.CommandContext(t.Context(), "ffmpeg", "-nostdin", "-re", "-stream_loop", "-1", "-i", path, "-c", "copy", "-f", "flv", "-listen", "1", url)
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	w.expect(Connected)
}

func TestPlaylistCannotReadLocalFiles(t *testing.T) {
	t.Parallel()
	local := video(t, "a.ts", clip)
	for _, list := range []string{
		"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nfile:" + local + "\n#EXT-X-ENDLIST\n",
		"ffconcat version 1.0\nfile file:" + local + "\n",
	} {
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, list) })
		watch(t, Source{URL: url + "/a.m3u8"}).expect(Unsupported)
	}
}

func TestHTTPFaults(t *testing.T) {
	t.Parallel()
	for want, h := range map[Reason]http.HandlerFunc{
		NotFound:    http.NotFound,
		Unsupported: func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Sign in</html>") },
		Silent:      func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		watch(t, Source{URL: serve(t, h) + "/hunter2", Timeout: 1500 * time.Millisecond}).expect(want)
	}
}
