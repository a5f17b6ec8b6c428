package sink

import (
	"cmp"
	"time"

	"tubelet/event"
	"tubelet/ingest"
	"tubelet/internal/evidence"
	"tubelet/video"
	"tubelet/watch"
)

// Feed is one camera's way into the sinks. Its methods are those of watch.Hooks, and none waits.
type Feed struct {
	Preview Preview

	sinks    *Sinks
	pipeline func() *watch.Pipeline
	// These are of the present connection. They change only between connections.
	recorder *evidence.Recorder
	showable bool // its packets are JPEGs that need no turning or masking
}

// NewFeed is for a camera whose present pipeline a function gives.
func (s *Sinks) NewFeed(pipeline func() *watch.Pipeline) *Feed {
	return &Feed{sinks: s, pipeline: pipeline}
}

// OnConnect begins a connection.
func (f *Feed) OnConnect(track ingest.Track) {
	camera := f.pipeline().Camera
	f.recorder = evidence.NewRecorder(track, func() time.Duration { return f.pipeline().Lag() })
	f.showable = track.Codec == ingest.MJPEG && track.Rotate == 0 && camera.Rotate == 0 && camera.Aspect == 0 && len(camera.Ignore) == 0

	shape := cmp.Or(track.Aspect, float64(track.Width)/float64(max(track.Height, 1)))
	if (track.Rotate+camera.Rotate)%180 != 0 && shape > 0 {
		shape = 1 / shape
	}
	f.Preview.reset(cmp.Or(camera.Aspect, shape))
}

// OnDisconnect ends it.
func (f *Feed) OnDisconnect() {
	f.recorder.Close()
	f.Preview.reset(0)
}

// OnPacket takes the camera's video.
func (f *Feed) OnPacket(p ingest.Packet) {
	if f.sinks.Evidence.Store() != nil {
		f.recorder.Add(p)
	}
	if f.showable {
		f.Preview.setJPEG(p.Units[0])
	}
}

// OnEvent takes a message of an event.
func (f *Feed) OnEvent(e event.Event, frame *video.Frame) {
	f.sinks.intake.Push(message{event: e, preview: &f.Preview, frame: frame, recorder: f.recorder})
}

// OnClip takes a clip's scores.
func (f *Feed) OnClip(j watch.Judgement) {
	for _, scores := range j.Scores {
		f.sinks.NATS.Publisher().Scores(scores)
	}
	f.Preview.setClip(j)
}
