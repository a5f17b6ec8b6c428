package config_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"tubelet/internal/config"
	"tubelet/video"
)

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "site.yaml")
	if err := os.WriteFile(path, []byte(text), 0o640); err != nil {
		t.Fatal(err)
	}
	return path
}

const blockSite = `# note1
cameras:
  hall:   # note2
    url: "rtsp://h.example/a #b"
    password: it's#1
    zones:
      # note3
      stairs: {area: [0.5, 0.1, 1, 1], thresholds: {fall: 0.4}}  # note4
      door:
        area:
        - 0   # note5
        - 0
        - 0.5
        - 0.5

    ignore:  # note6
      - [0, 0, 0.3, 0.08]   # note7
  'the yard':
    url: b.mp4
# note8
`

func TestAZoneIsSavedWhereSomeoneWouldTypeIt(t *testing.T) {
	path := saved(t, blockSite)
	if err := config.SetAreas("the yard", []config.Zone{{Name: "gate", Area: video.Box{0, 0, 0.25, 1}}}, nil).Save(path); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(path)
	info, _ := os.Stat(path)
	if want := strings.Replace(blockSite, "b.mp4\n", "b.mp4\n    zones:\n      gate: {area: [0, 0, 0.25, 1]}\n", 1); string(got) != want || info.Mode() != 0o640 {
		t.Errorf("%v\n%s", info.Mode(), got)
	}
}

func TestARenamedZoneKeepsItsThresholds(t *testing.T) {
	path := saved(t, blockSite)
	err := config.SetAreas("hall", []config.Zone{{Name: "steps", Area: video.Box{0.5, 0.1, 1, 1}}}, nil).Save(path)
	if got, _ := config.Load(path); err != nil || got.Cameras[0].Zones[0].Thresholds["fall"] != 0.4 {
		t.Error(err, got.Cameras)
	}
}

func TestAnyEditsKeepTheCommentsAndMeanWhatWasAsked(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	names := []string{"stairs", "door", "a: b", `say "hi" #1`, "null", "<b>é</b>", "it's {x}, y", "7"}
	box := func() video.Box { return video.Box{float64(r.IntN(5)) / 10, 0, 0.75, 1} }
	for _, text := range []string{
		blockSite, strings.ReplaceAll(blockSite, "\n", "\r\n"), strings.ReplaceAll(blockSite, "\n", "\r"), "\ufeff---\n" + strings.TrimSpace(blockSite),
		"actions: # note1\n  #note2\ncameras: {hall: {url: a.mp4, zones: {door: {area: [0, 0, 1, 1]}}, ignore: [[0,0,1,0.1]]}} # note3",
		"{\"cameras\":{\"hall\":{\"url\":\"a.mp4\"}},  # note1\n \"actions\":{\"door\":{\"describe\":\"x, y\",\"cooldown\":\"1s\"},\n}}",
		"preset: home\nactions: ~\ncameras:\n    hall: {\n      url: a.mp4,  # note1\n      zones: null\n    }\n",
	} {
		path := saved(t, text)
		for range 150 {
			before, err := config.Load(path)
			if err != nil {
				t.Fatal(err)
			}
			var zones []config.Zone
			for _, i := range r.Perm(len(names))[:r.IntN(3)] {
				zones = append(zones, config.Zone{Name: names[i], Area: box()})
			}
			name := names[r.IntN(len(names))]
			edit := []config.Edit{
				config.SetAreas("hall", zones, []video.Box{box(), box()}[:r.IntN(3)]), config.AddAction(name), config.RemoveAction(name),
				config.SetTaught("/a b/${x}.safetensors", []string{name}),
			}[r.IntN(4)]
			old, _ := os.ReadFile(path)
			want, refusal := edit.Apply(before)
			if err := edit.Save(path); (err == nil) != (refusal == nil) {
				t.Fatalf("%v, and in memory %v, with %q and %v, of\n%s", err, refusal, name, zones, old)
			}
			if got, _ := config.Load(path); refusal == nil && (!reflect.DeepEqual(got.Cameras, want.Cameras) || len(got.Actions) != len(want.Actions)) {
				t.Fatalf("got %+v, want %+v", got, want)
			}
		}
		got, _ := os.ReadFile(path)
		for _, note := range regexp.MustCompile(`note\d`).FindAllString(text, -1) {
			if strings.Count(string(got), note) != 1 {
				t.Errorf("%s is gone or doubled in\n%s", note, got)
			}
		}
	}
}

func TestAnEditThatWouldChangeAnotherCameraIsRefused(t *testing.T) {
	const text = "cameras:\n  hall: &same\n    url: a.mp4\n  yard: *same\n"
	path := saved(t, text)
	err := config.SetAreas("hall", nil, []video.Box{{0, 0, 1, 0.1}}).Save(path)
	if got, _ := os.ReadFile(path); err == nil || string(got) != text {
		t.Errorf("%v\n%s", err, got)
	}
}

func TestOnlyReferencesToSecretsAreShared(t *testing.T) {
	t.Setenv("S", "hunter2")
	for text, allowed := range map[string]bool{
		`cameras: {a: {url: "rtsp://h.example:554/Streaming/Channels/101", user: me, password: "${S}"}}`: true,
		`cameras: {a: {url: "rtsp://me:${S}@h.example/cam?channel=1&token=${S}"}} # password: hunter2`:   true,
		`{notify: [{url: "https://n.example/${S}"}], web: {token: hunter2}, actions: {password: {}}}`:    true,
		`cameras: {a: {url: a.mp4, password: hunter2}}`:                                                  false,
		`cameras: {a: {url: a.mp4, password: "$${S}"}}`:                                                  false,
		`cameras: {a: {url: "rtsp://me:hun/ter2@h.example/"}}`:                                           false,
		`cameras: {a: {url: "rtsp://me@a.example:hunter2@h.example/"}}`:                                  false,
		`cameras: {a: {url: "rtsp://me:@hunter2@h.example/"}}`:                                           false,
		`cameras: {a: {url: "rtsp://me:${S}hunter2@h.example/"}}`:                                        false,
		`cameras: {a: {url: "http://h.example/v?user=me&pwd=hunter2"}}`:                                  false,
		`cameras: {a: {url: "rtmp://h.example/live/hunter2"}}`:                                           false,
		`cameras: {a: {url: "rtsps://h.example:7441/5nPr7RCmueGTKMP7"}}`:                                 false,
		`notify: [{url: "https://n.example/hunter2"}]`:                                                   false,
		`home_assistant: {url: "mqtt://me:hunter2@h.example"}`:                                           false,
	} {
		path := saved(t, text)
		shared, err := config.Share(path)
		if (err == nil) != allowed || strings.Contains(shared, "hunter2") || err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %q, %v", text, shared, err)
		}
		if want, _ := config.Load(path); allowed {
			own := config.Default()
			own.Web = want.Web
			if got, err := config.WithShared(own, shared, filepath.Dir(path)); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: %+v, %v", shared, got, err)
			}
		}
	}
}
