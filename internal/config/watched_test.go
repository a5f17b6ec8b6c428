package config_test

import (
	"fmt"
	"os"
	"testing"

	"tubelet/internal/config"
)

func watched(c config.Config) string { return fmt.Sprint(c.Watched(config.Camera{})) }

func TestTheFallIsWatchedForUntilItIsTurnedOff(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "[fall] true",
		"actions: {wave: }":                   "[wave fall] false",
		"actions: {FALL: {threshold: 0.9}}":   "[FALL] false",
		"actions: {Fall!: }":                  "[Fall!] false",
		"actions: {fall: off}":                "[] true",
		"actions: {Fall: Off, wave: on}":      "[wave] false",
		"preset: shop\nactions: {fall: off}":  "[fight running] false",
		"preset: shop\nactions: {fight: off}": "[fall running] false",
	} {
		equal(t, watched(mustLoad(t, text)), want)
	}
}

func TestTheConsoleMeansTheBuiltInFallInAnyLetterCase(t *testing.T) {
	for _, text := range []string{"actions:\n  wave:\n", "actions:\n  wave:\n  fall: off # for now\n", "actions:\n  wave:\n  fall:\n    threshold: 0.9\n"} {
		mustLoad(t, text)
		const path = "site/c.yaml"
		for _, step := range []struct {
			edit config.Edit
			want string
		}{
			{config.AddAction("Fall"), "[wave fall] false"},
			{config.RemoveAction("FALL"), "[wave] false"},
			{config.AddAction("fall!"), "[wave fall] false"},
		} {
			if err := step.edit.Save(path); err != nil {
				t.Fatal(text, err)
			}
			c, err := config.Load(path)
			if saved, _ := os.ReadFile(path); err != nil || watched(c) != step.want || len(c.Actions) == 2 && c.Actions[1].InWords() {
				t.Errorf("%s gives %s, %v", saved, watched(c), err)
			}
		}
	}
}
