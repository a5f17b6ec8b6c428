package watch

import (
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
	// A camera is too slow if, over paceInterval, it gives under one in slowShare of the frames that clips have.
	paceInterval, slowShare = 20 * time.Second, 8
	// longestKeyframeGap is how long keyframes are waited for before a still picture counts as frozen.
	longestKeyframeGap = 2 * time.Minute
)

// monitor judges a live camera on a timer, by what comes out of its stages: it is sound only if its
// pictures are being judged, or it is connected and is known to send none while all is still. Its goroutine owns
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
	pace      review  // a longer one
	slow      finding // of the last of those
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

// finding is a state with its cause.
type finding struct {
	state          event.State
	reason, detail string
	blindSince     time.Time
}

func newMonitor(p *Pipeline, onStatus func(event.Status)) *monitor {
	m := &monitor{
		camera: p.Camera, frameGap: p.Clipping.Length / time.Duration(p.Clipping.Frames), onStatus: onStatus,
		detector: tamper.Detector{Ignore: p.Camera.IgnoreTamper},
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
		m.pace = m.review
		m.loss = finding{}
		m.slow = finding{}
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

		m.tamper = m.detector.Add(r.Clip.Last(), time.Now())
		m.newView = m.newView || m.tamper.Adopted
	}
}

// inherit takes what another monitor of the camera has learned of its picture.
func (m *monitor) inherit(old *monitor) {
	m.detector = old.detector
	m.detector.Ignore = m.camera.IgnoreTamper
	m.keyframes = old.keyframes
	if !slices.Contains(m.camera.IgnoreTamper, old.tamper.Kind) {
		m.tamper = old.tamper
	}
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
	m.pace.arrived += m.now.counted.pictures - before.pictures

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
	// A raised timeout says that the camera sends little while all is still.
	if time.Since(m.pace.began) >= max(paceInterval, 2*m.camera.Length) && m.camera.Source.Timeout <= ingest.DefaultTimeout {
		m.slow = m.pace.slowness(m.frameGap)
		m.pace = review{began: time.Now()}
	}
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
	case m.link.Reason == ingest.Silent: // it was taken for sound while the timeout ran
		return finding{event.Offline, string(m.link.Reason), m.link.Detail, time.Now().Add(-ingest.DefaultTimeout)}
	case m.link.State != ingest.Online:
		return finding{event.Offline, string(m.link.Reason), m.link.Detail, time.Now()}
	case m.stalled:
		const detail = "video arrives, but none of it is being judged; check the network, the camera's keyframe interval and the machine's load"
		return finding{event.Degraded, Stalled, detail, time.Now().Add(-m.unjudged)}
	case m.tampered():
		return finding{event.Degraded, string(m.tamper.Kind), tamperAdvice[m.tamper.Kind], m.tamper.Since}
	case m.loss.reason != "":
		return m.loss
	case m.slow.reason != "":
		return m.slow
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
