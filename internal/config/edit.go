package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"tubelet/infer/action"
	"tubelet/internal/wholefile"
	"tubelet/video"
)

// Edit is a change that can be made to a configuration and to its file.
type Edit struct {
	// OfActions tells an edit of the actions from one of a camera.
	OfActions bool

	// apply may change the configuration's lists of cameras and actions, and returns the same change as text.
	apply func(*Config) ([]setting, error)
}

// setting is a key and its value in YAML's flow style. An empty one removes the key.
type setting struct {
	key   []string
	value string
}

func boxYAML(b video.Box) string {
	var edges []string
	for _, edge := range b {
		edges = append(edges, strconv.FormatFloat(edge, 'f', -1, 64))
	}
	return "[" + strings.Join(edges, ", ") + "]"
}

// SetAreas replaces a camera's ignored areas and zones. A zone that keeps its name or its area keeps its thresholds.
func SetAreas(camera string, zones []Zone, ignore []video.Box) Edit {
	return Edit{apply: func(c *Config) (settings []setting, _ error) {
		i := slices.IndexFunc(c.Cameras, func(c Camera) bool { return c.Name == camera })
		if i < 0 {
			return nil, fmt.Errorf("there is no camera %q", camera)
		}
		cam := &c.Cameras[i]
		set := func(value string, k ...string) {
			settings = append(settings, setting{append([]string{"cameras", camera}, k...), value})
		}
		var kept []Zone
		added, renamed := slices.Clone(zones), map[video.Box]map[string]float64{}
		for _, old := range cam.Zones {
			at := slices.IndexFunc(added, func(z Zone) bool { return z.Name == old.Name })
			if at < 0 {
				if set("", "zones", old.Name); old.Thresholds != nil {
					renamed[old.Area] = old.Thresholds
				}
				continue
			}
			if old.Area != added[at].Area {
				old.Area = added[at].Area
				set(boxYAML(old.Area), "zones", old.Name, "area")
			}
			kept, added = append(kept, old), slices.Delete(added, at, at+1)
		}
		for i, z := range added {
			set("{area: "+boxYAML(z.Area)+"}", "zones", z.Name)
			added[i].Thresholds = renamed[z.Area]
			for _, action := range slices.Sorted(maps.Keys(renamed[z.Area])) {
				set(fmt.Sprint(renamed[z.Area][action]), "zones", z.Name, "thresholds", action)
			}
		}
		if cam.Zones = append(kept, added...); !slices.Equal(cam.Ignore, ignore) {
			var boxes []string
			for _, b := range ignore {
				boxes = append(boxes, boxYAML(b))
			}
			if cam.Ignore = ignore; len(ignore) == 0 {
				cam.Ignore = nil
				set("", "ignore")
			} else {
				set("["+strings.Join(boxes, ", ")+"]", "ignore")
			}
		}
		return settings, nil
	}}
}

// add keeps the model's labels, which a first action would otherwise replace.
func (c *Config) add(a Action) (settings []setting) {
	if len(c.Actions) == 0 {
		c.AlsoDefaults = true
		settings = []setting{{[]string{"also_defaults"}, "true"}}
	}
	if i := slices.IndexFunc(c.Off, func(name string) bool { return SameAction(name, a.Name) }); i >= 0 {
		a.Name = c.Off[i] // as the file spells it
		c.Off = slices.Delete(c.Off, i, i+1)
	}
	c.Actions = append(c.Actions, a)
	return append(settings, setting{[]string{"actions", a.Name}, "{}"})
}

// AddAction watches for a name: the built-in fall, or else those words.
func AddAction(name string) Edit {
	if action.Same(name, action.Fall) {
		name = action.Fall
	}
	return Edit{true, func(c *Config) ([]setting, error) {
		if c.Defined(name) >= 0 {
			return nil, nil
		}
		return c.add(Action{Name: name}), nil
	}}
}

// RemoveAction stops watching for one of the Actions.
func RemoveAction(name string) Edit {
	return Edit{true, func(c *Config) ([]setting, error) {
		i := c.Defined(name)
		if i < 0 {
			return nil, fmt.Errorf("%q is not among the configuration's actions", name)
		}
		removal := setting{key: []string{"actions", c.Actions[i].Name}}
		if isFall(name) { // which would otherwise stay
			removal.value = Off
			c.Off = append(c.Off, c.Actions[i].Name)
		}
		c.Actions = slices.Delete(c.Actions, i, i+1)
		return []setting{removal}, nil
	}}
}

// SetTaught has some actions judged by a file, at its thresholds. They keep their durations.
func SetTaught(file string, names []string) Edit {
	return Edit{true, func(c *Config) (settings []setting, _ error) {
		for _, name := range names {
			if c.Defined(name) < 0 {
				settings = append(settings, c.add(Action{Name: name})...)
			}
			a := &c.Actions[c.Defined(name)]
			*a = Action{Name: a.Name, Taught: file, MinDuration: a.MinDuration, Cooldown: a.Cooldown}
			set := func(k, value string) { settings = append(settings, setting{[]string{"actions", a.Name, k}, value}) }
			set("taught", strconv.Quote(strings.ReplaceAll(file, "${", "$${")))
			for _, k := range []string{"describe", "from", "to", "unless", "threshold"} {
				set(k, "")
			}
			if a.MinDuration != nil { // it may be a preset's
				set("min_duration", a.MinDuration.String())
			}
			if a.Cooldown != nil {
				set("cooldown", a.Cooldown.String())
			}
		}
		return settings, nil
	}}
}

func (e Edit) on(c Config) (Config, []setting, error) {
	c.Cameras, c.Actions = slices.Clone(c.Cameras), slices.Clone(c.Actions)
	c.Off = slices.Clone(c.Off)
	settings, err := e.apply(&c)
	return c, settings, cmp.Or(err, c.Validate())
}

// Apply returns a changed copy of a configuration, if that is valid.
func (e Edit) Apply(c Config) (Config, error) {
	c, _, err := e.on(c)
	return c, err
}

// Save changes a file, and leaves its comments and all other lines as they are. It refuses if the
// file would then not mean exactly the changed configuration.
func (e Edit) Save(path string) error {
	doc := document{lines: map[string]int{}}
	old, err := doc.load(path)
	if err != nil {
		return fmt.Errorf("%s has a fault; correct that first: %w", path, err)
	}
	want, settings, err := e.on(old)
	if err != nil {
		return err
	}
	text := doc.text
	for _, s := range settings {
		text = s.put(text)
	}
	got, err := doc.read(text)
	for _, c := range []*Config{&got, &want} { // their order means nothing
		c.Actions = slices.SortedFunc(slices.Values(c.Actions), func(a, b Action) int { return strings.Compare(a.Name, b.Name) })
		c.Off = slices.Sorted(slices.Values(c.Off))
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		return errors.New("this comes from a preset, an anchor or an alias in " + path + "; change it there")
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return wholefile.Write(path, []byte(text), info.Mode().Perm())
}
