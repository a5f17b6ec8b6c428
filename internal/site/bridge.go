package site

import (
	"cmp"
	"context"
	"slices"

	"tubelet/internal/config"
	"tubelet/internal/homeassistant"
	"tubelet/internal/setup"
	"tubelet/score"
)

// runningBridge is the connection to Home Assistant's broker, if there is one.
type runningBridge struct {
	broker homeassistant.Broker
	cancel context.CancelFunc
	done   chan struct{}
}

func (b *runningBridge) stop() {
	if b.cancel != nil {
		b.cancel()
		<-b.done
	}
	*b = runningBridge{}
}

// connectBridge leaves any other broker for that of a configuration. It is the owner's.
func (s *Site) connectBridge(cfg config.Config) {
	h := cfg.HomeAssistant
	broker := homeassistant.Broker{URL: h.URL, User: h.User, Password: h.Password, Name: cmp.Or(h.Name, cfg.Cluster, s.Worker()), Worker: s.Worker()}
	if broker == s.outputs.bridge.broker {
		return
	}
	s.outputs.bridge.stop()
	if h.URL == "" || !setup.Live(cfg) {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	s.outputs.bridge = runningBridge{broker, cancel, done}
	go func() {
		defer close(done)
		s.bridge.Run(ctx, broker, s.sensors, s.log)
	}()
}

// BridgeFault says why Home Assistant is not being told, if it is not.
func (s *Site) BridgeFault() string { return s.bridge.Fault() }

func (s *Site) sensors() (cameras []homeassistant.Camera) {
	state := s.State()
	chosen := state.Config.HomeAssistant.Actions
	labels := map[string]bool{}
	for _, e := range state.All.Entries {
		labels[e.Name] = e.Kind == score.Label
	}
	for _, c := range state.Config.Cameras {
		if !setup.Source(c).Live() {
			continue
		}
		watched := state.Cameras[c.Name]
		camera := homeassistant.Camera{Name: c.Name, Elsewhere: watched == nil || !state.owns()}
		camera.Online = watched != nil && !watched.Health().Blind()
		for _, a := range state.Camera(c).Actions {
			isChosen := slices.ContainsFunc(chosen, func(name string) bool { return config.SameAction(name, a.Name) })
			if isChosen || len(chosen) == 0 && (!labels[a.Name] || len(c.Actions) > 0) {
				camera.Actions = append(camera.Actions, a.Name)
			}
		}
		cameras = append(cameras, camera)
	}
	return cameras
}
