package site

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"

	"tubelet/event"
	"tubelet/internal/config"
	"tubelet/internal/evidence"
	"tubelet/internal/setup"
	"tubelet/internal/sink"
	"tubelet/internal/web"
	"tubelet/publish"
)

// Everything in this file runs on the owner's goroutine.

// outputs is what a site has open beside its sinks. Each part is opened again only if its own settings change.
type outputs struct {
	dir     string      // the data folder
	web     *web.Server // nil if there is none
	handler http.Handler
	worker  *worker // nil on one machine

	store     *evidence.Store // nil if none is kept
	storeDir  string          // the data folder that it is in
	stopStore context.CancelFunc

	bridge runningBridge
}

func (s *Site) openOutputs(cfg config.Config) error {
	options, session, err := s.connect(cfg)
	if err != nil {
		return err
	}
	publisher, err := publish.Open(s.life, options)
	if err != nil {
		session.close()
		return err
	}
	listeners := map[string]func(event.Event){"home_assistant": s.bridge.Event}
	if s.options.Console != nil {
		listeners["metrics"] = s.options.Console.CountEvent
	}
	s.sinks = sink.New(publisher, sink.Options{Log: s.log, Print: s.options.Print, Listeners: listeners})
	s.outputs.dir = options.Dir
	if session != nil {
		s.outputs.worker = newWorker(s, cfg, session)
	}
	s.outputs.web, err = setup.Listen(cfg, s.log)
	if err != nil {
		return err
	}
	return s.keepEvidence(cfg)
}

// connect returns where events go, and for a cluster a connection to it, which says how many copies they get.
func (s *Site) connect(cfg config.Config) (o publish.Options, session *session, err error) {
	o = setup.NATS(cfg, s.log)
	o.Dir, err = setup.DataDir(cfg)
	if err != nil || cfg.Cluster == "" {
		return o, nil, err
	}
	session, err = openSession(s.life, cfg, s.log)
	if err != nil {
		return o, nil, err
	}
	o.Replicas = session.Replicas
	return o, session, nil
}

// changeOutputs leaves them as they were if it fails. It may stop the cameras, and reports whether an
// address may have changed.
func (s *Site) changeOutputs(old, next config.Config) (readdressed bool, err error) {
	newWeb := next.Web != old.Web
	newStream := next.NATS != old.NATS || next.Data != old.Data
	if newWeb {
		err = s.listen(next)
	}
	// A worker shares its evidence under the settings with which it joined.
	if err == nil && (newStream || next.Cluster != "" && next.Evidence != old.Evidence) {
		err = s.reconnect(old, next, newStream)
	}
	inForce := next
	if err != nil {
		inForce = old
		if newWeb {
			err = errors.Join(err, s.listen(old))
		}
	}
	return newWeb || newStream, errors.Join(err, s.keepEvidence(inForce))
}

func (s *Site) listen(cfg config.Config) (err error) {
	if s.outputs.web != nil {
		_ = s.outputs.web.Close() // the port is free either way
	}
	s.outputs.web, err = setup.Listen(cfg, s.log)
	return err
}

func (s *Site) serveConsole() {
	if s.outputs.web == nil || s.options.Console == nil {
		return
	}
	if s.outputs.handler == nil {
		s.outputs.handler = s.options.Console.Handler(s.life, s)
	}
	s.outputs.web.Handle(s.outputs.handler)
}

// reconnect stops the cameras, so that each event is whole on one server.
func (s *Site) reconnect(old, next config.Config, newStream bool) error {
	options, session, err := s.connect(next)
	if err != nil {
		return err
	}
	s.log.Info("an output has changed, so all cameras reconnect")
	s.cameras.set(s.active, nil, event.ReasonReload)
	left := s.outputs.worker
	if left != nil {
		left.leave()
		left.close()
		s.share.cameras = nil
	}
	if newStream {
		err = s.sinks.Reopen(s.life, options)
	}
	if errors.Is(err, sink.ErrNoPublisher) {
		s.fatal = err
	}
	if err == nil {
		s.outputs.dir = options.Dir
	} else {
		session.close()
		next, session = old, nil
	}
	if left != nil {
		s.outputs.worker = newWorker(s, next, session)
		s.outputs.worker.offered.Store(left.offered.Load())
	}
	return err
}

// keepEvidence gives the evidence sink its folder, its limits and its links.
func (s *Site) keepEvidence(cfg config.Config) (err error) {
	o := &s.outputs
	keep := cfg.Evidence.Keep && o.dir != ""
	if o.store != nil && (!keep || o.storeDir != o.dir) {
		o.stopStore()
		o.store = nil
	}
	if o.store != nil {
		o.store.SetLimits(cfg.Evidence.MaxAge, cfg.Evidence.MaxBytes)
	} else if keep {
		var ctx context.Context
		ctx, o.stopStore = context.WithCancel(s.life)
		o.storeDir = o.dir
		o.store, err = evidence.Open(ctx, filepath.Join(o.dir, "evidence"), cfg.Evidence.MaxAge, cfg.Evidence.MaxBytes, s.log)
	}
	settings := sink.EvidenceSettings{Store: o.store}
	if o.web != nil {
		settings.Link = o.web.EvidenceURL
	}
	s.sinks.Evidence.Configure(settings)
	return err
}

// closeOutputs fails if events are lost by it.
func (s *Site) closeOutputs() (err error) {
	if s.sinks == nil {
		return nil
	}
	w := s.outputs.worker
	if w != nil {
		w.leave()
		defer w.close() // once the last clips are whole
	}
	s.outputs.bridge.stop()
	err = s.sinks.Close()
	if err != nil && s.outputs.dir != "" { // they wait there
		s.log.Warn(err.Error())
		err = nil
	}
	if s.outputs.web != nil {
		err = errors.Join(err, s.outputs.web.Close())
	}
	return err
}
