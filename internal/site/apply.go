package site

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"tubelet/event"
	"tubelet/internal/config"
	"tubelet/internal/notify"
	"tubelet/internal/setup"
)

// Everything in this file runs on the owner's goroutine.

// setOwn makes a plan this machine's own. If that fails, the last one goes on.
func (s *Site) setOwn(next *setup.Plan) error {
	plan, err := s.withShare(next)
	if err != nil {
		return err
	}
	old := s.own
	readdressed, err := s.changeOutputs(old.Config, next.Config)
	if s.fatal != nil {
		return err
	}
	if err != nil {
		s.activate(s.active, readdressed)
		return err
	}
	s.own = next
	s.activate(plan, readdressed || next.Engine != old.Engine)
	if next.Engine != old.Engine {
		s.cameras.afterFiles(old.Engine.Close)
	}
	return nil
}

// activate brings a plan into force.
func (s *Site) activate(plan *setup.Plan, announce bool) {
	old := s.active
	s.active = plan
	s.configureAlarms()
	s.publishState()
	s.connectBridge(s.active.Config)
	if old != nil && old != s.active {
		s.logChanges(old, s.active)
	}
	s.watch(event.ReasonReload)
	s.publishState()
	s.serveConsole() // only now, or /health would answer for no cameras
	if announce && s.options.OnStart != nil {
		s.options.OnStart(s)
	}
	if s.outputs.worker != nil {
		s.outputs.worker.start()
	}
}

// watch leaves running the live cameras that are this process's, and ends the events of others for some reason.
func (s *Site) watch(reason event.Reason) {
	cfg := s.active.Config
	wanted := slices.DeleteFunc(slices.Clone(cfg.Cameras), func(c config.Camera) bool {
		return !setup.Source(c).Live() || cfg.Cluster != "" && !s.share.assigned(c.Name)
	})
	live := s.active.Coverage()
	for _, name := range s.cameras.set(s.active, wanted, reason) {
		if _, stays := live[name]; !stays {
			s.publishStatus(event.Status{Camera: name, State: event.Offline, Reason: "removed", Detail: "it is no longer in the configuration"})
		}
	}
}

func (s *Site) configureAlarms() {
	settings := notify.Settings{Targets: setup.Targets(s.active.Config), Coverage: s.active.Coverage()}
	if s.outputs.dir != "" {
		settings.Dir = filepath.Join(s.outputs.dir, "notices")
	}
	if w := s.outputs.worker; w != nil {
		// One worker speaks for all, and what it had before it heard from the cluster was never in force.
		settings.Quiet = !w.status().First || s.share.revisions < 2
	}
	s.sinks.Alarms.Configure(settings)
}

func (s *Site) logChanges(old, next *setup.Plan) {
	before, after := old.Coverage(), next.Coverage()
	added := slices.Concat(after.Less(before), targetsOnlyIn(next.Config, old.Config))
	dropped := slices.Concat(before.Less(after), targetsOnlyIn(old.Config, next.Config))
	if len(added)+len(dropped) == 0 && reflect.DeepEqual(old.Config, next.Config) && next.Config.Cluster != "" {
		return
	}
	s.log.Info("the configuration has changed", "added", orNothing(added), "dropped", orNothing(dropped))
	for _, caveat := range next.Caveats() {
		if !slices.Contains(old.Caveats(), caveat) {
			s.log.Warn(caveat)
		}
	}
}

// targetsOnlyIn names them by their places, as their URLs are secrets.
func targetsOnlyIn(cfg, other config.Config) (names []string) {
	for i, target := range cfg.Notify {
		if !slices.ContainsFunc(other.Notify, func(n config.Notify) bool { return n.URL == target.URL }) {
			names = append(names, fmt.Sprint("notify ", i+1))
		}
	}
	if cfg.Ping.URL != "" && other.Ping.URL == "" {
		names = append(names, "ping")
	}
	return names
}

func orNothing(names []string) string {
	if len(names) == 0 {
		return "nothing"
	}
	return strings.Join(names, "; ")
}

func (s *Site) logRefusal(err error) {
	s.log.Error("the changed configuration is refused, and the last good one runs", "error", err)
}
