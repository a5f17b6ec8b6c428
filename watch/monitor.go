package watch

import (
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"tubelet/event"
	"tubelet/infer"
	"tubelet/ingest"
	"tubelet/tamper"
)

const (
	// tick is how often a camera is looked at.
	tick = time.Second
	// stallGrace is how late a clip may be before the camera counts as stalled, and renewGrace before it is
	// connected again. The difference lets a keyframe mend it first.
	stallGrace, renewGrace = 5 * time.Second, 8 * time.Second
	// reviewInterval is the time over which dropped frames are counted.
	reviewInterval = 5 * time.Second
	// longestKeyframeGap is how long keyframes are waited for before a still picture counts as frozen.
	longestKeyframeGap = 2 * time.Minute
)

// monitor judges a live camera on a timer, by what comes out of its stages: it is sound only if its
// pictures are being judged, or none is arriving from a camera that is still connected. Its goroutine owns
// all but published.
type monitor struct {
	camera    Camera
	frameGap  time.Duration // between the frames of a clip
	onStatus  func(event.Status)
	published atomic.Pointer[Health]
	requests  chan func()
	done      chan struct{}

	health Health
	link   ingest.Status
	now    session
	// unjudged is for how long pictures have arrived with no clip judged, over any number of connections.
	unjudged  time.Duration
	stalled   bool
	review    review
	loss      finding // of the last review
	detector  tamper.Detector
	tamper    tamper.Verdict
	newView   bool
	keyframes [2]time.Time // when the last two arrived, the older first
}

// session is what is known of the present connection.
type session struct {
	*connection // nil if there is none
	counted     traffic
	last        infer.Result
	unclipped   time.Duration // for how long pictures have arrived with no clip made
}

// review counts frames since it began.
type review struct {
	began                 time.Time
	judged, shed, damaged int
}

// finding is a state with its cause.
type finding struct {
	state          event.State
	reason, detail string
	blindSince     time.Time
}

func newMonitor(p *Pipeline, onStatus func(event.Status)) *monitor {
	m := &monitor{
		camera: p.Camera, frameGap: p.Clipping.Length / time.Duration(p.Clipping.Frames), onStatus: onStatus,
		requests: make(chan func()), done: make(chan struct{}),
		link: ingest.Status{State: ingest.Offline, Reason: Connecting, Detail: "no answer yet"},
	}
	m.adopt(m.diagnose())
	return m
}

func (m *monitor) run() {
	defer close(m.done)
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case request, more := <-m.requests:
			if !more {
				m.stop()
				return
			}
			request()
		case <-ticker.C:
			m.tick()
		}
		m.update()
	}
}

// stop leaves no claim that the camera is watched. Whoever stopped it says why, so there is no status.
func (m *monitor) stop() {
	if m.health.State != event.Offline {
		m.adopt(finding{event.Offline, Stopped, "it is not being watched, as its settings or outputs are changing", time.Now()})
	}
}

func (m *monitor) close() {
	close(m.requests)
	<-m.done
}

func (m *monitor) setLink(s ingest.Status) {
	m.requests <- func() {
		m.link = s
		m.now = session{}
		m.review = review{began: time.Now()}
		m.loss = finding{}
		m.newView = false
	}
}

func (m *monitor) setConnection(c *connection) {
	m.requests <- func() { m.now = session{connection: c} }
}

// addClip takes one that has been judged.
func (m *monitor) addClip(r infer.Result) {
	m.requests <- func() {
		last := m.now.last
		m.now.last = r
		m.unjudged = 0
		m.stalled = false
		m.health.Clips++
		m.health.Shed += r.Shed - last.Shed
		m.health.Work = m.health.Plus(r.Work.Minus(last.Work))
		m.review.shed += r.Shed - last.Shed
		m.review.judged += len(r.Clip.After(last.Clip))

		m.setTamper(m.detector.Add(r.Clip.Last(), time.Now()))
	}
}

func (m *monitor) setTamper(v tamper.Verdict) {
	if v.Adopted && !slices.Contains(m.camera.IgnoreTamper, tamper.Moved) {
		m.newView = true
	}
	if slices.Contains(m.camera.IgnoreTamper, v.Kind) {
		v = tamper.Verdict{}
	}
	m.tamper = v
}

func (m *monitor) tick() {
	if m.now.connection == nil {
		return
	}
	before := m.now.counted
	m.now.counted = m.now.traffic()
	damaged := m.now.counted.damaged - before.damaged
	m.health.Damaged += damaged
	m.review.damaged += damaged

	if at := m.now.keyframe.Load(); at != nil && at.After(m.keyframes[1]) {
		m.keyframes = [2]time.Time{m.keyframes[1], *at}
	}
	if m.now.counted.pictures > before.pictures {
		m.unjudged += tick
		m.now.unclipped += tick
	}
	if m.now.counted.clips > before.clips {
		m.now.unclipped = 0
	}
	due := max(m.camera.Hop, m.frameGap)
	if m.now.last.Clip.Frames == nil { // the first clip has to fill
		due += m.camera.Length
	}
	if m.unjudged > due+stallGrace {
		m.stalled = true
	}
	// A new connection would not help a clip that is waiting for the model.
	if m.now.unclipped > due+renewGrace {
		m.now.renew()
	}
	if time.Since(m.review.began) >= max(reviewInterval, 2*due) {
		m.loss = m.review.loss(m.frameGap)
		m.review = review{began: time.Now()}
	}
}

// loss says what was dropped, if anything was. A camera that is left under half its frames by that is blind.
func (r review) loss(frameGap time.Duration) finding {
	f := finding{state: event.Degraded}
	switch {
	case r.shed > 0:
		f.reason = Shedding
		f.detail = fmt.Sprintf("%d%% of the frames are dropped, as the machine is too busy; watch fewer cameras, or their smaller streams",
			100*r.shed/(r.shed+r.judged))
	case r.damaged > 0:
		f.reason = Damaged
		f.detail = fmt.Sprintf("%d pictures were left out after lost packets; check the network and the load, and use TCP", r.damaged)
	default:
		return finding{}
	}
	if time.Duration(r.judged)*frameGap < time.Since(r.began)/2 {
		f.blindSince = r.began
	}
	return f
}

// tampered takes a picture for frozen only once it has stood through two keyframes, as a calm scene's noise may
// show at those alone.
func (m *monitor) tampered() bool {
	if m.tamper.Kind == tamper.Frozen {
		return m.keyframes[0].After(m.tamper.Since) || time.Since(m.tamper.Since) > longestKeyframeGap
	}
	return m.tamper.Kind != tamper.None
}

// diagnose returns the worst that is known.
func (m *monitor) diagnose() finding {
	switch {
	case m.link.State != ingest.Online:
		return finding{event.Offline, string(m.link.Reason), m.link.Detail, time.Now()}
	case m.stalled:
		const detail = "video arrives, but none of it is being judged; check the network, the camera's keyframe interval and the machine's load"
		return finding{event.Degraded, Stalled, detail, time.Now().Add(-m.unjudged)}
	case m.tampered():
		return finding{event.Degraded, string(m.tamper.Kind), tamperAdvice[m.tamper.Kind], m.tamper.Since}
	case m.loss.reason != "":
		return m.loss
	case m.newView:
		return finding{state: event.Online, reason: NewView, detail: "it was turned away an hour ago, and its new view is now taken as the usual one"}
	}
	return finding{state: event.Online, reason: string(m.link.Reason), detail: m.link.Detail}
}

// update reports a change. Other counts in the detail of a loss are not one.
func (m *monitor) update() {
	f := m.diagnose()
	changed := f.state != m.health.State || f.reason != m.health.Reason || f.state == event.Offline && f.detail != m.health.Detail
	m.adopt(f)
	if changed && m.onStatus != nil {
		m.onStatus(event.Status{Camera: m.camera.Source.Name, State: f.state, Reason: f.reason, Detail: f.detail, At: time.Now()})
	}
}

func (m *monitor) adopt(f finding) {
	m.health.State = f.state
	m.health.Reason = f.reason
	m.health.Detail = f.detail
	if !m.health.Blind() || f.blindSince.IsZero() { // one cause after another is one spell
		m.health.BlindSince = f.blindSince
	}
	m.published.Store(new(m.health))
}
