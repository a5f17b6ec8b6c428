package publish

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
)

// maxMessage bounds a payload, in bytes, far below a server's usual limit.
const maxMessage = 64 << 10

// message is a payload with its envelope. Its JSON is the outbox's format on disk.
type message struct {
	// Subject lacks the prefix, which may change while the message waits.
	Subject string          `json:"subject"`
	ID      string          `json:"id"`
	Kind    kind            `json:"kind"`
	Source  string          `json:"source"`
	At      time.Time       `json:"at"`
	EventID string          `json:"event_id,omitempty"`
	Payload json.RawMessage `json:"payload"`
}

// kind is a CloudEvents type.
type kind string

const (
	kindEvent     kind = "tubelet.event."
	kindStart          = kindEvent + kind(Start)
	kindUpdate         = kindEvent + kind(Update)
	kindEnd            = kindEvent + kind(End)
	kindStatus    kind = "tubelet.camera.status"
	kindScores    kind = "tubelet.score"
	kindHeartbeat kind = "tubelet.worker.heartbeat"
)

func (m message) forNATS(prefix string) *nats.Msg {
	return &nats.Msg{
		Subject: prefix + "." + m.Subject,
		Data:    m.Payload,
		Header: nats.Header{
			nats.MsgIdHdr:        {m.ID},
			"ce-specversion":     {"1.0"},
			"ce-id":              {m.ID},
			"ce-type":            {string(m.Kind)},
			"ce-source":          {m.Source},
			"ce-time":            {m.At.Format(time.RFC3339Nano)},
			"ce-datacontenttype": {"application/json"},
		},
	}
}

func eventMessage(e Event) (message, error) {
	camera, err := token("camera", e.Camera)
	if err != nil {
		return message{}, err
	}
	action, err := token("action", e.Action)
	if err != nil {
		return message{}, err
	}
	if !NamePattern.MatchString(e.ID) {
		return message{}, fmt.Errorf("event ID %q is not valid: take one from NewID", e.ID)
	}
	e.At = utcOrNow(e.At)
	e.StartedAt = cmp.Or(e.StartedAt, e.At).UTC()
	suffix := string(e.Type)
	switch e.Type {
	case Start:
	case Update:
		suffix = strconv.Itoa(e.Seq)
	case End:
		e.EndedAt = cmp.Or(e.EndedAt, e.At).UTC()
		e.Reason = cmp.Or(e.Reason, ReasonEnded)
	default:
		return message{}, fmt.Errorf("event type %q is not valid: use start, update or end", e.Type)
	}
	return withPayload(e, message{
		Subject: "event." + camera + "." + action + "." + string(e.Type),
		ID:      e.ID + "." + suffix, Kind: kindEvent + kind(e.Type),
		Source: source("camera", camera), At: e.At, EventID: e.ID,
	})
}

func statusMessage(s Status) (message, error) {
	camera, err := token("camera", s.Camera)
	if err != nil {
		return message{}, err
	}
	if s.State != Online && s.State != Degraded && s.State != Offline {
		return message{}, fmt.Errorf("camera state %q is not valid: use online, degraded or offline", s.State)
	}
	s.At = utcOrNow(s.At)
	return withPayload(s, message{
		Subject: "camera." + camera + ".status",
		ID:      NewID(), Kind: kindStatus, Source: source("camera", camera), At: s.At,
	})
}

func scoresMessage(s Scores) (message, error) {
	camera, err := token("camera", s.Camera)
	if err != nil {
		return message{}, err
	}
	s.At = utcOrNow(s.At)
	if s.Top == nil {
		s.Top = []Score{}
	}
	return withPayload(s, message{
		Subject: "score." + camera,
		ID:      NewID(), Kind: kindScores, Source: source("camera", camera), At: s.At,
	})
}

func heartbeatMessage(h Heartbeat) (message, error) {
	worker, err := token("worker", h.Worker)
	if err != nil {
		return message{}, err
	}
	h.At = utcOrNow(h.At)
	if h.Cameras == nil {
		h.Cameras = map[string]State{}
	}
	return withPayload(h, message{
		Subject: "worker." + worker + ".heartbeat",
		ID:      NewID(), Kind: kindHeartbeat, Source: source("worker", worker), At: h.At,
	})
}

func withPayload[T Event | Status | Scores | Heartbeat](payload T, m message) (message, error) {
	var err error
	if m.Payload, err = json.Marshal(payload); err != nil {
		return m, fmt.Errorf("cannot encode a message for %s: %w", m.Subject, err)
	}
	if len(m.Payload) > maxMessage {
		return m, fmt.Errorf("a message of %d bytes is over the limit of %d: use shorter names", len(m.Payload), maxMessage)
	}
	return m, nil
}

// token returns the slug of the name of a camera, an action or a worker.
func token(of, name string) (string, error) {
	slug := Slug(name)
	if slug == "" {
		return "", fmt.Errorf("%s name %q cannot go in a subject: give it a letter or a digit", of, name)
	}
	return slug, nil
}

func source(of, slug string) string { return "/tubelet/" + of + "/" + url.PathEscape(slug) }

func utcOrNow(t time.Time) time.Time {
	if t.IsZero() {
		t = time.Now()
	}
	return t.UTC()
}
