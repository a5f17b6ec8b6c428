// Package console is the web page of a running Tubelet, its JSON API, and its metrics.
package console

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"

	"tubelet/internal/cluster"
	"tubelet/internal/config"
	"tubelet/internal/feedback"
	"tubelet/internal/pipeline"
)

//go:embed static
var static embed.FS

// maxBody bounds a request, in bytes. It suits a browser's JPEG.
const maxBody = 4 << 20

// Site is the part of a running program that changes.
type Site interface {
	Present() Present
	// Edit returns once a change is in force.
	Edit(context.Context, config.Edit) error
	// Shared returns evidence that another worker made.
	Shared(ctx context.Context, name string) ([]byte, error)
}

// Present is how a site is set up now.
type Present struct {
	// Own is this machine's. In a cluster, Config has copies of its taught files.
	Config, Own config.Config
	Recogniser  *pipeline.Recogniser
	// Fault says why a changed configuration was refused, and Broker why Home Assistant is not told.
	Fault, Broker string
	// SavesCameras and SavesActions say that edits go to the configuration's file.
	SavesCameras, SavesActions bool
	Examples                   feedback.Folder
	Cluster                    *cluster.Status
}

// Console serves one watcher.
type Console struct {
	Site
	Watcher *pipeline.Watcher
	Outputs *pipeline.Outputs
	Metrics *Metrics
	// Demo has the page lead through a first try.
	Demo bool

	life     context.Context
	teaching teaching
}

// Handler answers until ctx ends.
func (c *Console) Handler(ctx context.Context) http.Handler {
	c.life = ctx
	mux := http.NewServeMux()
	files, _ := fs.Sub(static, "static")
	mux.Handle("GET /", http.FileServerFS(files))
	mux.Handle("GET /metrics", c.Metrics.handler(c.Watcher))
	mux.HandleFunc("GET /health", c.health(pipeline.Report.Healthy))
	mux.HandleFunc("GET /ready", c.health(func(r pipeline.Report) bool { return r.NATS == "" }))
	for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request) error{
		"GET /evidence/{name}":                c.evidence,
		"GET /api/state":                      c.state,
		"GET /api/cameras/{camera}/picture":   c.picture,
		"POST /api/cameras/{camera}/picture":  c.push,
		"PUT /api/cameras/{camera}/areas":     c.setAreas,
		"POST /api/cameras/{camera}/examples": c.record,
		"PUT /api/actions/{action}":           c.editAction(config.AddAction),
		"DELETE /api/actions/{action}":        c.editAction(config.RemoveAction),
		"GET /api/events":                     c.events,
		"PUT /api/events/{position}/verdict":  c.mark,
		"GET /api/teaching":                   c.lesson,
		"POST /api/teaching":                  c.teach,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := handle(w, r); err != nil {
				refuse(w, err)
			}
		})
	}
	return http.MaxBytesHandler(mux, maxBody)
}

// unavailable is a fault that is not the caller's.
type unavailable struct{ error }

func refuse(w http.ResponseWriter, err error) {
	code := http.StatusBadRequest
	switch {
	case errors.As(err, new(unavailable)):
		code = http.StatusServiceUnavailable
	case errors.As(err, new(*http.MaxBytesError)):
		code = http.StatusRequestEntityTooLarge
	case errors.Is(err, pipeline.ErrNoPicture), errors.Is(err, errNoEvidence):
		code = http.StatusNotFound
	}
	_ = answer(w, code, map[string]string{"error": err.Error()})
}

// answer drops its error, which is that the client has gone.
func answer[T any](w http.ResponseWriter, code int, value T) error {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(value)
	return nil
}

func read[T any](r *http.Request) (value T, err error) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	return value, decoder.Decode(&value)
}

func done(w http.ResponseWriter, err error) error {
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (c *Console) health(good func(pipeline.Report) bool) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		report, code := c.Watcher.Report(), http.StatusOK
		if !good(report) {
			code = http.StatusServiceUnavailable
		}
		_ = answer(w, code, report)
	}
}
