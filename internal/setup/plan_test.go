package setup_test

import (
	"fmt"
	"strings"
	"testing"

	"tubelet/internal/config"
	"tubelet/internal/fakemodel"
	"tubelet/internal/setup"
	"tubelet/video"
	"tubelet/watch"
)

func newPlan(t *testing.T, change func(*config.Config)) (*setup.Plan, error) {
	engine := watch.NewEngine(fakemodel.Model{}, 1)
	t.Cleanup(engine.Close)
	cfg := config.Default()
	change(&cfg)
	return setup.NewPlan(cfg, engine, nil)
}

func TestACamerasThresholdsComeBeforeItsActions(t *testing.T) {
	plan, err := newPlan(t, func(cfg *config.Config) {
		cfg.Actions = []config.Action{{Name: "red", Threshold: new(0.6)}, {Name: "green", Threshold: new(0.7)}}
		cfg.AlsoDefaults = true
	})
	if err != nil {
		t.Fatal(err)
	}
	pipeline, err := plan.Pipeline(config.Camera{
		Thresholds: map[string]float64{"green": 0.8},
		Zones:      []config.Zone{{Name: "door", Area: video.Whole, Thresholds: map[string]float64{"blue": 0.9}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	got := ""
	for _, r := range pipeline.Watchlist.Rules {
		got += fmt.Sprintln(r.Name, r.Threshold, r.Zones)
	}
	if want := "red 0.6 map[]\ngreen 0.8 map[]\nblue 0.5 map[door:0.9]\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAModelWithoutTheFallSaysSoAndRefusesAlarmsForIt(t *testing.T) {
	plan, err := newPlan(t, func(cfg *config.Config) {
		cfg.Cameras = []config.Camera{{Name: "hall", URL: "browser:"}}
		cfg.Off = []string{"blue"}
	})
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(plan.All.Names(), plan.Coverage(), plan.Caveats())
	if want := "[red green] map[hall:[the model's labels]] [Falls are not watched for ("; !strings.HasPrefix(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
	_, err = newPlan(t, func(cfg *config.Config) { cfg.Notify = []config.Notify{{Actions: []string{"Fall"}}} })
	if err == nil || !strings.Contains(err.Error(), "not watched for") {
		t.Error(err)
	}
}
