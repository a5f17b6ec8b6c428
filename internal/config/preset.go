package config

import (
	"errors"
	"io/fs"
	"slices"

	"tubelet/configs"
)

// WithPreset returns a preset's actions and then the given ones, which replace those of the same name.
func WithPreset(name string, actions []Action) ([]Action, error) {
	text, err := fs.ReadFile(configs.Presets, "presets/"+name+".yaml")
	if err != nil {
		return nil, errors.New("must be home, shop or street")
	}
	preset, err := (&document{lines: map[string]int{}}).read(string(text))
	return append(slices.DeleteFunc(preset.Actions, func(p Action) bool {
		return slices.ContainsFunc(actions, func(a Action) bool { return a.Name == p.Name })
	}), actions...), err
}
