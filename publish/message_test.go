package publish_test

import (
	"bytes"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"tubelet/publish"
)

func TestMessagesOnTheWire(t *testing.T) {
	t.Parallel()
	p := open(t, publish.Options{Dir: t.TempDir(), Listen: anyPort})
	js := client(t, p.URL())
	sub := must(js.Conn().SubscribeSync("tubelet.>"))
	check(t, js.Conn().Flush())
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()

	want := func(definition, subject, kind, payload string) *nats.Msg {
		t.Helper()
		m := must(sub.NextMsg(testTimeout))
		if m.Subject != subject || string(m.Data) != payload {
			t.Errorf("got  %s %s\nwant %s %s", m.Subject, m.Data, subject, payload)
		}
		h := m.Header
		if h.Get("ce-specversion") != "1.0" || h.Get("ce-type") != kind || h.Get("ce-time") != "2027-01-02T08:15:06Z" ||
			h.Get("ce-id") == "" || h.Get("ce-id") != h.Get(nats.MsgIdHdr) || !strings.HasPrefix(h.Get("ce-source"), "/tubelet/") {
			t.Errorf("%s has headers %v", subject, h)
		}
		check(t, must(compiler.Compile("schema.json#/$defs/"+definition)).Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(m.Data)))))
		return m
	}
	at := time.Date(2027, 1, 2, 9, 15, 6, 0, time.FixedZone("", 3600))
	const subject = "tubelet.event.lobby-1.punching-person-boxing."

	e := publish.Event{ID: "E", Type: publish.Start, At: at, StartedAt: at, Camera: "lobby.1", Action: "punching person (boxing)", Score: 0.5, Peak: 0.5}
	check(t, p.Event(e))
	start := want("event", subject+"start", "tubelet.event.start",
		`{"id":"E","type":"start","seq":0,"at":"2027-01-02T08:15:06Z","camera":"lobby.1","action":"punching person (boxing)","score":0.5,"peak":0.5,"started_at":"2027-01-02T08:15:06Z"}`)

	e.Type, e.Seq, e.StartS = publish.Update, 1, new(0.0)
	check(t, p.Event(e))
	update := want("event", subject+"update", "tubelet.event.update",
		`{"id":"E","type":"update","seq":1,"at":"2027-01-02T08:15:06Z","camera":"lobby.1","action":"punching person (boxing)","score":0.5,"peak":0.5,"started_at":"2027-01-02T08:15:06Z","start_s":0}`)

	e.Type, e.Seq, e.Zone, e.Box, e.EndedAt, e.EndS, e.Reason = publish.End, 2, "stairs", [4]float64{0, 0, 0.5, 1}, at, new(1.5), publish.ReasonCameraLost
	check(t, p.Event(e))
	end := want("event", subject+"end", "tubelet.event.end",
		`{"id":"E","type":"end","seq":2,"at":"2027-01-02T08:15:06Z","camera":"lobby.1","zone":"stairs","box":[0,0,0.5,1],"action":"punching person (boxing)","score":0.5,"peak":0.5,"started_at":"2027-01-02T08:15:06Z","ended_at":"2027-01-02T08:15:06Z","start_s":0,"end_s":1.5,"reason":"camera_lost"}`)

	for id, m := range map[string]*nats.Msg{"E.start": start, "E.1": update, "E.end": end} {
		if got := m.Header.Get(nats.MsgIdHdr); got != id {
			t.Errorf("got message ID %q, want %q", got, id)
		}
	}

	check(t, p.Status(publish.Status{Camera: "lobby.1", State: publish.Offline, Reason: "timeout", Detail: "no packets", At: at, Worker: "Pi 5"}))
	want("status", "tubelet.camera.lobby-1.status", "tubelet.camera.status",
		`{"camera":"lobby.1","state":"offline","reason":"timeout","detail":"no packets","at":"2027-01-02T08:15:06Z","worker":"Pi 5"}`)
	p.Scores(publish.Scores{Camera: "lobby.1", At: at, Top: []publish.Score{{Action: "fall", Score: 0.25}}})
	want("scores", "tubelet.score.lobby-1", "tubelet.score",
		`{"camera":"lobby.1","at":"2027-01-02T08:15:06Z","top":[{"action":"fall","score":0.25}]}`)
	p.Heartbeat(publish.Heartbeat{Worker: "Pi 5", At: at, Cameras: map[string]publish.State{"lobby.1": publish.Online}})
	want("heartbeat", "tubelet.worker.pi-5.heartbeat", "tubelet.worker.heartbeat",
		`{"worker":"Pi 5","at":"2027-01-02T08:15:06Z","cameras":{"lobby.1":"online"}}`)

	if n := must(js.Stream(t.Context(), "TUBELET")).CachedInfo().State.Msgs; n != 4 {
		t.Errorf("the stream holds %d messages, want the three of the event and the status", n)
	}
	endless := must(jsonschema.UnmarshalJSON(bytes.NewReader(bytes.Replace(start.Data, []byte(`"start"`), []byte(`"end"`), 1))))
	if must(compiler.Compile("schema.json")).Validate(endless) == nil {
		t.Error("the schema accepts an end without a reason")
	}
}

func TestBadEventsAreRefused(t *testing.T) {
	t.Parallel()
	p := open(t, publish.Options{})
	for want, spoil := range map[string]func(*publish.Event){
		`camera name "..." cannot go in a subject`: func(e *publish.Event) { e.Camera = "..." },
		`action name "" cannot go in a subject`:    func(e *publish.Event) { e.Action = "" },
		`event ID "a\r\nb" is not valid`:           func(e *publish.Event) { e.ID = "a\r\nb" },
		`event type "stop" is not valid`:           func(e *publish.Event) { e.Type = "stop" },
		"NaN":                                      func(e *publish.Event) { e.Score = math.NaN() },
		"over the limit":                           func(e *publish.Event) { e.Action = strings.Repeat("a", 70_000) },
	} {
		e := event("a.start")
		spoil(&e)
		wantError(t, p.Event(e), want)
	}
	wantError(t, p.Status(publish.Status{Camera: "hall", State: "fine"}), `state "fine" is not valid`)
	wantError(t, p.Event(event("a.1")), "is not open")
	send(t, p, "a.start")
	wantError(t, p.Event(event("a.start")), "has started already")
	send(t, p, "a.1")
	wantError(t, p.Event(event("a.1")), "repeats its Seq")
	send(t, p, "a.end")
	wantError(t, p.Event(event("a.end")), "is not open")
}
