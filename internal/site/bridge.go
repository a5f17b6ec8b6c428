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
	isChosen := func(name string) bool {
		return slices.ContainsFunc(chosen, func(listed string) bool { return config.SameAction(listed, name) })
	}
	var labels []string // a trained model's classes, and the Kinetics labels that were asked for
	for _, e := range state.All.Entries {
		if state.Config.Defined(e.Name) < 0 && (e.Kind == score.Class || e.Kind == score.Label && isChosen(e.Name)) {
			labels = append(labels, e.Name)
		}
	}
	for _, c := range state.Config.Cameras {
		if !setup.Source(c).Live() {
			continue
		}
		names, withLabels := state.Watched(c)
		if withLabels {
			names = append(names, labels...)
		}
		if len(chosen) > 0 {
			names = slices.DeleteFunc(names, func(name string) bool { return !isChosen(name) })
		}
		running := state.Cameras[c.Name]
		cameras = append(cameras, homeassistant.Camera{
			Name: c.Name, Actions: names, Elsewhere: running == nil || !state.owns(), Online: running != nil && !running.Health().Blind(),
		})
	}
	return cameras
}
