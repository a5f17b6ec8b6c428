package config

import (
	"errors"
	"io/fs"

	"tubelet/configs"
)

// WithPreset returns a preset's actions and then the given ones, which replace those of the same name.
func WithPreset(name string, actions []Action) ([]Action, error) {
	text, err := fs.ReadFile(configs.Presets, "presets/"+name+".yaml")
	if err != nil {
		return nil, errors.New("must be home, shop or street")
	}
	preset, err := (&document{lines: map[string]int{}}).read(string(text))
	var all []Action
	for _, a := range preset.Actions {
		if (Config{Actions: actions}).Defined(a.Name) < 0 {
			a.FromPreset = true
			all = append(all, a)
		}
	}
	return append(all, actions...), err
}
