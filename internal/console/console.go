// Package console is the web page of a running Tubelet, its JSON API, and its metrics.
package console

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"

	"tubelet/internal/config"
	"tubelet/internal/feedback"
	"tubelet/internal/sink"
	"tubelet/internal/site"
)

//go:embed static
var static embed.FS

// maxBody bounds a request, in bytes. It suits a browser's JPEG.
const maxBody = 4 << 20

// Console serves one site, and implements site.Console.
type Console struct {
	metrics
	demo bool

	site     *site.Site
	life     context.Context
	teaching teaching
}

// New returns a console. With demo, its page leads through a first try.
func New(demo bool) *Console { return &Console{metrics: newMetrics(), demo: demo} }

// Handler answers until ctx ends.
func (c *Console) Handler(ctx context.Context, s *site.Site) http.Handler {
	c.life = ctx
	c.site = s
	mux := http.NewServeMux()
	files, _ := fs.Sub(static, "static")
	mux.Handle("GET /", http.FileServerFS(files))
	mux.Handle("GET /metrics", c.metricsHandler(s))
	mux.HandleFunc("GET /health", c.health(site.Report.Healthy))
	mux.HandleFunc("GET /ready", c.health(func(r site.Report) bool { return r.NATS == "" }))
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

func (c *Console) examples() feedback.Folder { return feedback.Folder(c.site.State().ExamplesDir()) }

// preview is that of the camera in a request's path.
func (c *Console) preview(r *http.Request) (*sink.Preview, error) {
	camera := c.site.State().Cameras[r.PathValue("camera")]
	if camera == nil {
		return nil, sink.ErrNoPicture
	}
	return camera.Preview, nil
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
	case errors.Is(err, sink.ErrNoPicture), errors.Is(err, errNoEvidence):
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

func (c *Console) health(good func(site.Report) bool) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		report, code := c.site.Report(), http.StatusOK
		if !good(report) {
			code = http.StatusServiceUnavailable
		}
		_ = answer(w, code, report)
	}
}
