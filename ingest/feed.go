package ingest

import (
	"time"
)

const (
	queueLength = 256
	// maxStanding is how long the queue may go without emptying. A burst passes in less, so the receiver
	// is too slow, and more packets would only add to the delay.
	maxStanding = 2 * time.Second
)

// feed is where every kind of source puts its pictures. It passes on only those that can be decoded
// whole, and notices silence. One goroutine at a time uses it.
type feed struct {
	session *Session
	packets chan Packet
	news    chan Status // at most one reason to wait, and then "online"
	mode    string      // added to the detail of "online"
	stream  bitstream
	timeout time.Duration
	silence *time.Timer

	started, intact, waiting bool
	origin                   time.Duration
	heard, sent              time.Time // the first picture to arrive, and the last to be passed on
	drained                  time.Time // when the queue was last found empty
}

func newFeed(timeout time.Duration, onSilence func()) *feed {
	packets := make(chan Packet, queueLength)
	return &feed{
		session: &Session{Packets: packets}, packets: packets, news: make(chan Status, 2),
		timeout: timeout, silence: time.AfterFunc(timeout, onSilence),
	}
}

// describe sets the track, before the first put.
func (f *feed) describe(t Track) {
	f.session.Track = t
	f.stream = bitstream{codec: t.Codec}
	f.stream.learn(t.Params)
}

// allow restarts the wait for the next picture, with extra time.
func (f *feed) allow(extra time.Duration) { f.silence.Reset(f.timeout + extra) }

// lose notes that data went missing, which spoils every picture up to the next keyframe.
func (f *feed) lose() { f.intact = false }

func (f *feed) put(units [][]byte, t time.Duration) {
	now := time.Now()
	if len(f.packets) == 0 {
		f.drained = now
	}
	units, kind := f.stream.inspect(units)
	if kind == noPicture { // it is no sign of life, or a camera that sends only metadata would stay online
		return
	}
	f.allow(0)
	switch {
	case !f.started && kind != keyPicture:
		f.await(now)
		return
	case !f.started:
		f.start(units, t, now)
	case kind == orphanPicture, kind == deltaPicture && !f.intact, now.Sub(f.drained) > maxStanding:
		f.withhold()
		return
	}
	cut := !f.intact && now.Sub(f.sent) > time.Second
	select {
	case f.packets <- Packet{Units: units, Time: t - f.origin, Arrived: now, Key: kind == keyPicture, Cut: cut}:
		f.intact, f.sent = true, now
	default:
		f.withhold()
	}
}

func (f *feed) withhold() {
	f.lose()
	f.session.Damaged.Add(1)
}

// await reports the wait for a first keyframe once it is longer than is usual.
func (f *feed) await(now time.Time) {
	if f.heard.IsZero() {
		f.heard = now
	}
	if !f.waiting && now.Sub(f.heard) > f.timeout/2 {
		f.waiting = true
		f.news <- Status{Offline, WaitingForKeyframe, "connected, and waiting for a keyframe; set the camera's keyframe interval to 1 or 2 s"}
	}
}

func (f *feed) start(key [][]byte, t time.Duration, now time.Time) {
	f.started, f.origin, f.sent = true, t, now
	track := &f.session.Track
	track.Params = f.stream.params()
	track.Width, track.Height = f.stream.size(key)
	f.news <- Status{Online, Connected, track.String() + f.mode}
}

func (f *feed) close() {
	f.silence.Stop()
	close(f.packets)
	close(f.news)
}
