package console

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"tubelet/event"
	"tubelet/internal/config"
	"tubelet/internal/evidence"
	"tubelet/internal/feedback"
	"tubelet/publish"
	"tubelet/video"
)

const pageSize = 50

var errNoEvidence = errors.New("there is no such evidence; it may have expired, or still be on its way from another worker")

type page struct {
	Events []listed `json:"events"`
	Next   uint64   `json:"next,omitempty"`
}

type listed struct {
	publish.Stored
	Verdict feedback.Verdict `json:"verdict"`
}

func (c *Console) events(w http.ResponseWriter, r *http.Request) error {
	form := r.URL.Query()
	q := publish.Query{Camera: form.Get("camera"), Action: form.Get("action"), Limit: pageSize}
	var err error
	for name, to := range map[string]*time.Time{"since": &q.Since, "until": &q.Until} {
		if text := form.Get(name); text != "" && to.UnmarshalText([]byte(text)) != nil {
			return fmt.Errorf("%s must be a time such as 2027-01-02T08:15:00Z", name)
		}
	}
	if q.Before, err = strconv.ParseUint(cmp.Or(form.Get("before"), "0"), 10, 64); err != nil {
		return errors.New("before must be the next of an earlier page")
	}
	if slices.ContainsFunc([]string{q.Camera, q.Action}, func(name string) bool { return name != "" && event.Slug(name) == "" }) {
		return errors.New("a name needs a letter or a digit")
	}
	found, err := c.site.Publisher().History(r.Context(), q)
	if err != nil {
		return unavailable{err}
	}
	p, folder := page{[]listed{}, found.Next}, c.examples()
	for _, e := range found.Events {
		p.Events = append(p.Events, listed{e, folder.Verdict(e.Event)})
	}
	return answer(w, http.StatusOK, p)
}

// local is the path of a file of evidence that this machine has.
func (c *Console) local(name string) (path string, has bool) {
	store := c.site.Evidence()
	if store == nil {
		return "", false
	}
	path = filepath.Join(store.Dir, name)
	_, err := os.Stat(path)
	return path, err == nil
}

func (c *Console) evidence(w http.ResponseWriter, r *http.Request) error {
	name := r.PathValue("name")
	if !evidence.IsName(name) {
		return errNoEvidence
	}
	if path, has := c.local(name); has {
		http.ServeFile(w, r, path)
		return nil
	}
	data, err := c.site.SharedEvidence(r.Context(), name)
	if err != nil {
		return errNoEvidence
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
	return nil
}

func (c *Console) mark(w http.ResponseWriter, r *http.Request) error {
	body, err := read[struct {
		Verdict feedback.Verdict `json:"verdict"`
	}](r)
	position, wrong := strconv.ParseUint(r.PathValue("position"), 10, 64)
	if err = cmp.Or(err, wrong); err != nil {
		return err
	}
	e, err := c.site.Publisher().Lookup(r.Context(), position)
	if err != nil {
		return err
	} else if e.Type != event.End {
		return errors.New("this event has not ended; mark it once it has")
	}
	return done(w, c.examples().Mark(e, body.Verdict, func() ([]*video.Frame, error) { return c.seen(r.Context(), e) }))
}

func (c *Console) seen(ctx context.Context, e event.Event) ([]*video.Frame, error) {
	time.Sleep(min(time.Until(e.EndedAt.Add(evidence.Margin+time.Second)), 2*evidence.Margin)) // until its clip is whole
	path, has := c.local(e.ID + ".mp4")
	if !has {
		data, err := c.site.SharedEvidence(ctx, e.ID+".mp4")
		if err != nil {
			return nil, errNoEvidence
		}
		path = filepath.Join(c.site.State().DataDir, event.NewID()+".mp4")
		defer os.Remove(path) //nolint:errcheck // a copy
		if err := os.WriteFile(path, data, 0o600); err != nil {
			return nil, err
		}
	}
	present := c.site.State()
	var camera config.Camera
	if i := slices.IndexFunc(present.Config.Cameras, func(c config.Camera) bool { return c.Name == e.Camera }); i >= 0 {
		camera = present.Config.Cameras[i]
	}
	pipeline, err := present.Pipeline(camera)
	if err != nil {
		return nil, err
	}
	return feedback.Seen(ctx, path, e, pipeline.Clipping, pipeline.Decoding())
}
