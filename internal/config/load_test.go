package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"tubelet/internal/config"
	"tubelet/video"
)

// load reads text as site/c.yaml under a new working folder.
func load(t *testing.T, text string) (config.Config, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.Mkdir("site", 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("site/c.yaml", []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return config.Load("site/c.yaml")
}

func mustLoad(t *testing.T, text string) config.Config {
	t.Helper()
	c, err := load(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func shipped(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../configs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// repeat writes format once for each number below n.
func repeat(n int, format string) string {
	var s strings.Builder
	for i := range n {
		fmt.Fprintf(&s, format, i)
	}
	return s.String()
}

func TestReferenceEqualsDefaults(t *testing.T) {
	equal(t, mustLoad(t, shipped(t, "reference.yaml")), config.Default())
}

func TestReferenceExamples(t *testing.T) {
	t.Setenv("HALL_PASSWORD", "secret")
	c := mustLoad(t, regexp.MustCompile(`(?m)^( *)#([\w-])`).ReplaceAllString(shipped(t, "reference.yaml"), "$1$2"))
	equal(t, c.Cameras, []config.Camera{{
		Name: "hall", URL: "rtsp://hall-camera.example/stream2", User: "viewer", Password: "secret",
		Transport: "auto", Timeout: 8 * time.Second, Aspect: 16.0 / 9, HWAccel: "vaapi", Actions: []string{"cycling", "jogging", "collapse", "shove", "fall"}, IgnoreTamper: []string{"moved"},
		Ignore: []video.Box{{0, 0, 0.3, 0.08}}, Thresholds: map[string]float64{"cycling": 0.7}, Zoom: "auto",
		Zones: []config.Zone{{Name: "stairs", Area: video.Box{0.5, 0.1, 1, 1}, Thresholds: map[string]float64{"cycling": 0.4}}},
	}})
	equal(t, c.Actions, []config.Action{{
		Name: "cycling", Describe: "riding a bike", Unless: []string{"a parked bicycle"},
		Threshold: new(0.5), MinDuration: new(500 * time.Millisecond), Cooldown: new(5 * time.Second),
	}, {
		Name: "collapse", From: []string{"a person standing", "a person sitting on a chair"}, To: []string{"a person lying on the floor"},
	}, {
		Name: "shove", Taught: "/srv/yard.safetensors",
	}, {Name: "fall"}})
	equal(t, c.Notify, []config.Notify{{
		URL: "https://ntfy.example/a-long-secret-topic", Format: "ntfy", Actions: []string{"cycling"}, Cameras: []string{"hall"}, Outage: 30 * time.Second,
	}})
}

func TestAPresetsActionsCanBeReplaced(t *testing.T) {
	for _, preset := range []string{"home", "shop", "street"} {
		plain := mustLoad(t, "preset: "+preset).Actions
		changed := mustLoad(t, "actions: {fall: {threshold: 0.9}}\npreset: "+preset).Actions
		equal(t, changed, append(plain[1:], config.Action{Name: "fall", Threshold: new(0.9)}))
	}
}

func TestSecretsComeFromFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(path, []byte("\uFEFF p#${x}: \r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	equal(t, mustLoad(t, "web:\n  token: ${file:"+path+"}").Web.Token, " p#${x}: ")
}

func TestGymHoweverItIsSaved(t *testing.T) {
	t.Setenv("CAMERA_PASSWORD", "secret")
	t.Setenv("NATS_TOKEN", "token")
	plain := shipped(t, "gym.yaml")
	want := mustLoad(t, plain)
	equal(t, want.Cameras[2], config.Camera{
		Name: "stairwell", URL: "rtsp://stairwell-camera.example/stream2", User: "viewer", Password: "secret",
		Transport: "tcp", Rotate: 90, Actions: []string{"fall", "person down"},
	})

	crlf := strings.ReplaceAll(plain, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"\uFEFF" + plain, crlf, utf16, "%YAML 1.2\n---\n" + plain + "...\n"} {
		equal(t, mustLoad(t, text), want)
	}
}

func TestBlanksKeepDefaults(t *testing.T) {
	for _, text := range []string{"", "# nothing\n", "---\n", "clip:\nnats: {}\nthreads: ~\nmodel:\n"} {
		equal(t, mustLoad(t, text), config.Default())
	}
}

func TestSettings(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	t.Setenv("THREADS", "3")
	got := mustLoad(t, `
cameras:
  z: &z {url: clips/a.mp4, loop: yes, aspect: 1.78}
  a: {url: "webcam:0", <<: *z, aspect: 4:3}
actions:
  waving:
  0123: {describe: jumping, cooldown: 0s, threshold: }
clip: {length: 4s, hop: 1s}
nats:
  url: nats://nats.example
  listen: localhost:0
  prefix: a.b
  stream: S
  replicas: 3
  max_age: 1.5d
  max_bytes: 2 GB
  domain: hub
  creds: ~/a.creds
  token: t
  user: u
  password: p
  tls: {ca: /ca.pem, cert: /cert.pem, key: ../key.pem}
evidence: {keep: no, max_age: 2d, max_bytes: 5MB}
web: {listen: "off"}
model: ./xclip
data: state
granularity: full
precision: float32
kernels: go
threads: ${THREADS}
hwaccel: cuda
`)
	site, err := filepath.Abs("site")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, got, config.Config{
		Cameras: []config.Camera{
			{Name: "z", URL: site + "/clips/a.mp4", Loop: true, Aspect: 1.78},
			{Name: "a", URL: "webcam:0", Loop: true, Aspect: 4.0 / 3},
		},
		Actions: []config.Action{
			{Name: "waving"},
			{Name: "0123", Describe: "jumping", Cooldown: new(time.Duration(0))},
		},
		Clip: config.Clip{Length: 4 * time.Second, Hop: time.Second},
		NATS: config.NATS{
			URL: "nats://nats.example", Listen: "localhost:0", Prefix: "a.b", Stream: "S", Replicas: 3,
			MaxAge: 36 * time.Hour, MaxBytes: 2e9, Domain: "hub", Creds: "/home/ada/a.creds", Token: "t", User: "u", Password: "p",
			TLS: config.TLS{CA: "/ca.pem", Cert: "/cert.pem", Key: filepath.Dir(site) + "/key.pem"},
		},
		Evidence: config.Evidence{MaxAge: 48 * time.Hour, MaxBytes: 5e6}, Web: config.Web{Listen: config.Off},
		Zoom: config.Off, Model: site + "/xclip", Data: site + "/state",
		Granularity: "full", Precision: "float32", Kernels: "go", Threads: 3, HWAccel: "cuda", Ping: config.Default().Ping,
	})
}

func TestPasswordsKeepTheirSpelling(t *testing.T) {
	const awkward = " *a: #b, {c} \"d' ${E}\n"
	t.Setenv("AWKWARD", awkward)
	cases := map[string]string{
		"${AWKWARD}": awkward, "a${AWKWARD}z": "a" + awkward + "z", "$${AWKWARD}": "${AWKWARD}",
		`" a "`: " a ", `'#it''s'`: "#it's", "!!str 010": "010", ">-\n    a\n    b": "a b",
	}
	for _, same := range strings.Fields("007 0x1F 0o17 1e3 1.50 +12 1_000 123456789012345678901234 True .inf 2027-01-02 12:30 pa$$word $HOME a$ a#b") {
		cases[same] = same
	}
	for written, want := range cases {
		equal(t, mustLoad(t, "nats:\n  password: "+written+"\n").NATS.Password, want)
	}
}

func TestLargestSite(t *testing.T) {
	c := mustLoad(t, "actions:\n"+repeat(1000, "  a%[1]d:\n    threshold: 0.4\n  b%[1]d:\n")+
		"cameras:\n"+repeat(1000, "  c%[1]d:\n    url: rtsp://c%[1]d.example\n    actions: [a%[1]d, b%[1]d, jogging]\n"))
	equal(t, []int{len(c.Cameras), len(c.Actions)}, []int{1000, 2000})
}

func TestValidateAfterFlags(t *testing.T) {
	c := config.Default()
	c.Cameras = []config.Camera{{Name: "a", URL: "x/a.mp4"}}
	equal(t, c.Validate(), nil)
	c.Cameras = append(c.Cameras, config.Camera{Name: "a", URL: "y/a.mp4"})
	equal(t, fmt.Sprint(c.Validate()), `cameras.a: "a" and "a" are both "a" in a subject; rename one`)
}

func FuzzLoad(f *testing.F) {
	for _, c := range refusals {
		if len(c.text) < 1000 {
			f.Add(c.text)
		}
	}
	path := filepath.Join(f.TempDir(), "c.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := config.Load(path); err != nil && strings.ContainsAny(err.Error(), "\r\n") {
			t.Errorf("more than one line: %q", err)
		}
	})
}
