package console

import (
	"bytes"
	"errors"
	"fmt"
	"image/jpeg"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"tubelet/ingest"
	"tubelet/internal/cluster"
	"tubelet/internal/config"
	"tubelet/internal/setup"
	"tubelet/internal/sink"
	"tubelet/internal/site"
	"tubelet/video"
	"tubelet/watch"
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
	Stats *watch.Health `json:"stats,omitempty"`
	Sight *sink.Sight   `json:"sight,omitempty"`
}

type areas struct {
	Zones  []zone      `json:"zones"`
	Ignore []video.Box `json:"ignore"`
}

type zone struct {
	Name string    `json:"name"`
	Area video.Box `json:"area"`
}

func (c *Console) state(w http.ResponseWriter, r *http.Request) error {
	present := c.site.State()
	cfg := present.Config
	s := state{
		Demo: c.demo, Cameras: []camera{}, Actions: []watched{}, Faults: c.faults(), Cluster: present.Cluster(),
		Defaults: len(present.All.Entries) - len(cfg.Actions), SavesCameras: c.site.Saves(false), SavesActions: c.site.Saves(true),
	}
	for _, a := range cfg.Actions {
		s.Actions = append(s.Actions, watched{a.Name, !a.InWords()})
	}
	sights := r.URL.Query()["sight"]
	for _, settings := range cfg.Cameras {
		if setup.Source(settings).Live() {
			s.Cameras = append(s.Cameras, describe(settings, present.Cameras[settings.Name], slices.Contains(sights, settings.Name)))
		}
	}
	return answer(w, http.StatusOK, s)
}

func (c *Console) faults() []string {
	faults := []string{}
	add := func(part, fault string) {
		if fault != "" {
			faults = append(faults, part+": "+fault)
		}
	}
	report := c.site.Report()
	add("The changed configuration was refused, and the last good one runs", report.Config)
	add("NATS", report.NATS)
	add("The data folder", report.Disk)
	add("The cluster", report.Cluster)
	add("Home Assistant", c.site.BridgeFault())
	for _, place := range slices.Sorted(maps.Keys(report.Notify)) {
		add(fmt.Sprint("Notify target ", place), report.Notify[place])
	}
	return faults
}

// describe takes the camera as it runs here, or nil.
func describe(settings config.Camera, running *site.Camera, withSight bool) camera {
	c := camera{Name: settings.Name, Browser: settings.URL == ingest.Browser}
	c.Ignore = append([]video.Box{}, settings.Ignore...)
	c.Zones = []zone{}
	for _, z := range settings.Zones {
		c.Zones = append(c.Zones, zone{z.Name, z.Area})
	}
	if running != nil {
		c.Stats = new(running.Health())
	}
	if running != nil && withSight {
		c.Sight = new(running.Preview.Sight())
	}
	return c
}

func (c *Console) picture(w http.ResponseWriter, r *http.Request) error {
	preview, err := c.preview(r)
	if err != nil {
		return err
	}
	picture, err := preview.Picture(r.URL.Query().Has("fluent"))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "image/jpeg")
	w.Header().Set("Cache-Control", "no-store")
	_, _ = w.Write(picture)
	return nil
}

func (c *Console) push(w http.ResponseWriter, r *http.Request) error {
	picture, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	if _, err := jpeg.DecodeConfig(bytes.NewReader(picture)); err != nil {
		return errors.New("the body is not a JPEG")
	}
	return done(w, c.site.State().Cameras[r.PathValue("camera")].Push(picture))
}

func (c *Console) setAreas(w http.ResponseWriter, r *http.Request) error {
	a, err := read[areas](r)
	if err != nil {
		return err
	} else if a.Zones == nil || a.Ignore == nil {
		return errors.New("give both zones and ignore; an empty list removes all")
	}
	var zones []config.Zone
	for _, z := range a.Zones {
		zones = append(zones, config.Zone{Name: strings.TrimSpace(z.Name), Area: z.Area})
	}
	return done(w, c.site.Edit(r.Context(), config.SetAreas(r.PathValue("camera"), zones, a.Ignore)))
}

func (c *Console) editAction(edit func(name string) config.Edit) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		return done(w, c.site.Edit(r.Context(), edit(strings.TrimSpace(r.PathValue("action")))))
	}
}
