package site

import (
	"cmp"
	"context"
	"slices"

	"tubelet/event"
	"tubelet/internal/config"
	"tubelet/internal/homeassistant"
	"tubelet/internal/pipeline"
)

// connectBridge leaves any broker, and connects to the one of a configuration.
func (r *run) connectBridge(cfg config.Config) {
	r.stopBridge()
	h := cfg.HomeAssistant
	if h.URL == "" || !pipeline.Live(cfg) {
		return
	}
	ctx, stop := context.WithCancel(r.life)
	done := make(chan struct{})
	r.stopBridge = func() { stop(); <-done }
	go func() {
		defer close(done)
		broker := homeassistant.Broker{URL: h.URL, User: h.User, Password: h.Password, Name: cmp.Or(h.Name, cfg.Cluster, r.watcher.Worker), Worker: r.watcher.Worker}
		r.bridge.Run(ctx, broker, r.sensors, r.Log)
	}()
}

func (r *run) sensors() (cameras []homeassistant.Camera) {
	p, stats := r.Present(), r.watcher.Report().Cameras
	chosen := p.Config.HomeAssistant.Actions
	for _, c := range p.Config.Cameras {
		if !pipeline.Source(c).Live() {
			continue
		}
		s, here := stats[c.Name]
		here = here && (r.worker == nil || r.worker.member.Owns() && r.worker.has(c.Name))
		camera := homeassistant.Camera{Name: c.Name, Elsewhere: !here, Online: s.State != event.Offline}
		for _, a := range p.Recogniser.Watched(c) {
			if slices.Contains(chosen, a.Name) || len(chosen) == 0 && (!a.IsKinetics() || len(c.Actions) > 0) {
				camera.Actions = append(camera.Actions, a.Name)
			}
		}
		cameras = append(cameras, camera)
	}
	return cameras
}
