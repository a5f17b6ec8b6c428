package ingest

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a=b.mp4", "webcam:1", "12:30@home.mp4"} {
		must(t, os.WriteFile(name, nil, 0o600))
	}
	for arg, want := range map[string]string{
		"clips/fall.mp4":  "fall clips/fall.mp4 false",
		"hall=fall.mp4":   "hall fall.mp4 false",
		"a=b.mp4":         "a=b a=b.mp4 false",
		"hall=a=b.mp4":    "hall a=b.mp4 false",
		"12:30@home.mp4":  "12:30@home 12:30@home.mp4 false",
		"webcam:1":        "webcam:1 webcam:1 false",
		"webcam:0":        "webcam-0 webcam:0 true",
		"RTSP://cam/hall": "cam/hall rtsp://cam/hall true",
		"rtsp://u:p@cam.example:554/Streaming/Channels/101": "cam.example:554/Streaming/Channels/101 rtsp://cam.example:554/Streaming/Channels/101 true",
		"yard=http://cam.example/video.mjpg?a=b":            "yard http://cam.example/video.mjpg/... true",
	} {
		s, err := Parse(arg)
		if got := fmt.Sprint(s.Name, " ", s, " ", s.Live()); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", arg, got, err, want)
		}
	}
}

func TestPasswordsNeedNoEncoding(t *testing.T) {
	for _, password := range []string{"p@ss", "a#b", "12/34", "a:b", "100%", "a+b c", "a?b", "@#/:%+", "a@b/c@d"} {
		for _, host := range []string{"cam", "cam.example:554", "[::1]:8554"} {
			u, err := Source{URL: "rtsp://admin:" + password + "@" + host + "/live?x=1"}.address()
			must(t, err)
			if got, _ := u.User.Password(); got != password || u.Host != host || u.RequestURI() != "/live?x=1" {
				t.Errorf("%q at %s: got %s", password, host, u)
			}
		}
	}
	for raw, want := range map[string]string{
		"rtsp://u:p%40ss@cam/a":             "rtsp://u:p%40ss@cam/a",
		"rtsp://cam.example:554/a?mail=b@c": "rtsp://cam.example:554/a?mail=b@c",
		"rtsp://u:p@cam.example/a?mail=b@c": "rtsp://u:p@cam.example/a?mail=b@c",
		"rtsp://me@mail.example:p@cam/a":    "rtsp://me%40mail.example:p@cam/a",
		"rtsp://first.last:12@cam/a":        "rtsp://first.last:12@cam/a",
		"rtmp://cam/a?b -option":            "rtmp://cam/a?b%20-option",
	} {
		if u, err := (Source{URL: raw}).address(); err != nil || u.String() != want {
			t.Errorf("got %v, %v; want %s", u, err, want)
		}
	}
}

func TestNamesAndErrorsHoldNoSecret(t *testing.T) {
	names := map[string]bool{}
	for _, arg := range []string{
		"rtsp://u:hunter2@cam/a", "rtsp://u:x/hunter2@cam/b", "rtsp://cam/a?password=hunter2&channel=1", "rtsp://cam/a?password=hunter2&channel=2",
		"rtsp://cam/user=u_password=hunter2_channel=1", "rtsps://cam/hunter2", "http://cam/token/hunter/a", "rtmp://cam/live/hunter",
		"rtsp://u:hunter@cam/c/hunter", "http://cam/d#hunter2",
		"rtsp://u:hunter2", "rtsp:/u:hunter2@cam/a", "u:hunter2@cam/a", "ftp://u:hunter2@cam/a", "rtsp://cam/%zz?hunter2", "a:b=rtsp://u:hunter2@cam",
	} {
		s, err := Parse(arg)
		if shown := fmt.Sprint(s.Name, s, err, Source{URL: arg}.LogValue()); strings.Contains(shown, "hunter") {
			t.Errorf("%s shows as %s", arg, shown)
		}
		if err == nil && names[s.Name] {
			t.Errorf("%s: the name %s is taken", arg, s.Name)
		}
		names[s.Name] = true
	}
}

func TestCheck(t *testing.T) {
	for want, s := range map[string]Source{
		"empty":         {},
		"transport":     {URL: "rtsp://cam", Transport: "pigeon"},
		"not supported": {URL: "concat://a"},
		"malformed":     {URL: "http://cam/a\nfile b"},
		"port":          {URL: "rtsp://cam:99999"},
		"webcam:0":      {URL: "webcam:"},
		"SHA-256":       {URL: "rtsps://cam", Fingerprint: "abc"},
	} {
		if err := s.Check(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWebcamAsksForAMode(t *testing.T) {
	const list = "[dshow] \"Mic\" (audio)\n[dshow] \"Front\" (video)\n[dshow] \"USB Cam\" (video)\n"
	for _, c := range []struct{ goos, device, want string }{
		{"linux", "2", "-f v4l2 -input_format mjpeg -video_size 1280x720 -framerate 30 -i /dev/video2"},
		{"darwin", "0", "-f avfoundation -video_size 1280x720 -framerate 30 -i 0:none"},
		{"windows", dshowName(list, "1"), "-f dshow -vcodec mjpeg -video_size 1280x720 -framerate 30 -i video=USB Cam"},
	} {
		modes := webcamModes(c.goos, c.device)
		if got := strings.Join(modes[0].input, " "); got != c.want || !modes[len(modes)-1].convert {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a=rtsp://u:p@h:1/p?q")
	f.Add("http://[::1]/'")
	f.Fuzz(func(t *testing.T, arg string) {
		s, err := Parse(arg)
		if err != nil || s.scheme() == "file" || s.scheme() == "webcam" {
			return
		}
		if u, _ := s.address(); strings.ContainsAny(u.String(), " \r\n\x00") || strings.Contains(s.String(), "@") {
			t.Errorf("%q became %q, shown as %q", arg, u, s)
		}
	})
}
