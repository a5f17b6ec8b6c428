package console

import (
	"errors"
	"net/http"
	"sync"
	"time"

	"tubelet/event"
	"tubelet/internal/config"
	"tubelet/internal/feedback"
)

// teaching is the one lesson that may be under way, or the last.
type teaching struct {
	mu sync.Mutex
	lesson
}

type lesson struct {
	Running  bool              `json:"running"`
	Outcome  *feedback.Outcome `json:"outcome,omitempty"`
	Error    string            `json:"error,omitempty"`
	Examples map[string]int    `json:"examples"`
}

func (c *Console) lesson(w http.ResponseWriter, _ *http.Request) (err error) {
	c.teaching.mu.Lock()
	l := c.teaching.lesson
	c.teaching.mu.Unlock()
	if l.Examples, err = c.examples().Counts(); err != nil {
		return unavailable{err}
	}
	return answer(w, http.StatusOK, l)
}

func (c *Console) teach(w http.ResponseWriter, _ *http.Request) error {
	c.teaching.mu.Lock()
	defer c.teaching.mu.Unlock()
	if !c.teaching.Running {
		c.teaching.lesson = lesson{Running: true}
		go c.learn()
	}
	w.WriteHeader(http.StatusAccepted)
	return nil
}

func (c *Console) learn() {
	present := c.site.State()
	outcome, err := c.examples().Teach(c.life, present.Plan, present.Own, c.demo)
	if err == nil && outcome.File != "" {
		err = c.site.Edit(c.life, config.SetTaught(outcome.File, outcome.Taken()))
	}
	c.teaching.mu.Lock()
	defer c.teaching.mu.Unlock()
	c.teaching.lesson = lesson{Outcome: &outcome}
	if err != nil {
		c.teaching.lesson = lesson{Error: err.Error()}
	}
}

func (c *Console) record(w http.ResponseWriter, r *http.Request) error {
	body, err := read[struct {
		Action  string  `json:"action"`
		Seconds float64 `json:"seconds"`
	}](r)
	if err != nil {
		return err
	} else if event.Slug(body.Action) == "" || len(body.Action) > 200 || body.Seconds < 1 || body.Seconds > 30 {
		return errors.New("give an action's name, or none, and from 1 to 30 seconds")
	}
	preview, err := c.preview(r)
	if err != nil {
		return err
	}
	frames, err := preview.Record(r.Context(), time.Duration(body.Seconds*float64(time.Second)))
	if err != nil {
		return err
	}
	return done(w, c.examples().Add(body.Action, event.NewID(), frames))
}
