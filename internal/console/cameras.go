package console

import (
	"bytes"
	"errors"
	"image/jpeg"
	"io"
	"net/http"
	"slices"
	"strings"

	"tubelet/ingest"
	"tubelet/internal/cluster"
	"tubelet/internal/config"
	"tubelet/internal/pipeline"
)

type state struct {
	Demo    bool            `json:"demo"`
	Cameras []camera        `json:"cameras"`
	Actions []watched       `json:"actions"`
	Faults  []string        `json:"faults"`
	Cluster *cluster.Status `json:"cluster,omitempty"`
	// Defaults is the number of actions that are watched for without being named in the configuration.
	Defaults     int  `json:"defaults"`
	SavesCameras bool `json:"saves_cameras"`
	SavesActions bool `json:"saves_actions"`
}

type watched struct {
	Name   string `json:"name"`
	Taught bool   `json:"taught"`
}

type camera struct {
	Name    string `json:"name"`
	Browser bool   `json:"browser"`
	areas
	// Stats is absent for another worker's camera, and Sight unless it was asked for.
	Stats *pipeline.Stats `json:"stats,omitempty"`
	Sight *pipeline.Sight `json:"sight,omitempty"`
}

type areas struct {
	Zones  []zone `json:"zones"`
	Ignore []box  `json:"ignore"`
}

type zone struct {
	Name string `json:"name"`
	Area box    `json:"area"`
}

type box [4]float64

func boxOf(b config.Box) box { return box{b.Left, b.Top, b.Right, b.Bottom} }
func (b box) config() config.Box {
	return config.Box{Left: b[0], Top: b[1], Right: b[2], Bottom: b[3]}
}

func (c *Console) state(w http.ResponseWriter, r *http.Request) error {
	p, report, wanted := c.Present(), c.Watcher.Report(), r.URL.Query()["sight"]
	s := state{
		Demo: c.Demo, Cameras: []camera{}, Actions: []watched{}, Faults: []string{}, Cluster: p.Cluster,
		Defaults: len(p.Recogniser.Actions.Actions) - len(p.Config.Actions), SavesCameras: p.SavesCameras, SavesActions: p.SavesActions,
	}
	for _, fault := range [][2]string{
		{"The changed configuration was refused, and the last good one runs", p.Fault}, {"NATS", report.NATS}, {"The data folder", report.Disk}, {"Home Assistant", p.Broker},
	} {
		if fault[1] != "" {
			s.Faults = append(s.Faults, fault[0]+": "+fault[1])
		}
	}
	for _, a := range p.Config.Actions {
		s.Actions = append(s.Actions, watched{a.Name, !a.InWords()})
	}
	for _, settings := range p.Config.Cameras {
		cam := camera{Name: settings.Name, Browser: settings.URL == ingest.Browser, areas: areas{[]zone{}, []box{}}}
		for _, z := range settings.Zones {
			cam.Zones = append(cam.Zones, zone{z.Name, boxOf(z.Area)})
		}
		for _, b := range settings.Ignore {
			cam.Ignore = append(cam.Ignore, boxOf(b))
		}
		if stats, here := report.Cameras[cam.Name]; here {
			if cam.Stats = &stats; slices.Contains(wanted, cam.Name) {
				cam.Sight = new(c.Watcher.Sight(cam.Name))
			}
		}
		if pipeline.Source(settings).Live() {
			s.Cameras = append(s.Cameras, cam)
		}
	}
	return answer(w, http.StatusOK, s)
}

func (c *Console) picture(w http.ResponseWriter, r *http.Request) error {
	picture, err := c.Watcher.Picture(r.PathValue("camera"), r.URL.Query().Has("fluent"))
	if err == nil {
		w.Header().Set("Content-Type", "image/jpeg")
		w.Header().Set("Cache-Control", "no-store")
		_, _ = w.Write(picture)
	}
	return err
}

func (c *Console) push(w http.ResponseWriter, r *http.Request) error {
	picture, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	if _, err := jpeg.DecodeConfig(bytes.NewReader(picture)); err != nil {
		return errors.New("the body is not a JPEG")
	}
	return done(w, c.Watcher.Push(r.PathValue("camera"), picture))
}

func (c *Console) setAreas(w http.ResponseWriter, r *http.Request) error {
	a, err := read[areas](r)
	if err != nil {
		return err
	} else if a.Zones == nil || a.Ignore == nil {
		return errors.New("give both zones and ignore; an empty list removes all")
	}
	var zones []config.Zone
	var ignore []config.Box
	for _, z := range a.Zones {
		zones = append(zones, config.Zone{Name: strings.TrimSpace(z.Name), Area: z.Area.config()})
	}
	for _, b := range a.Ignore {
		ignore = append(ignore, b.config())
	}
	return done(w, c.Edit(r.Context(), config.SetAreas(r.PathValue("camera"), zones, ignore)))
}

func (c *Console) editAction(edit func(name string) config.Edit) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		return done(w, c.Edit(r.Context(), edit(strings.TrimSpace(r.PathValue("action")))))
	}
}
