package evidence

import (
	"slices"
	"sync"
	"time"

	"tubelet/ingest"
)

const (
	// Margin is how much video a clip has before its event and after it.
	Margin = 5 * time.Second
	// maxLength ends the clip of a long event.
	maxLength = 5 * time.Minute
	// maxRecent bounds, in bytes, the video that a camera holds in memory.
	maxRecent = 64 << 20
	// maxUnwritten is how many packets may wait for the disk before a clip is ended.
	maxUnwritten = 1024
)

// Recorder keeps the recent packets of one connection, and copies them into clips.
type Recorder struct {
	track ingest.Track
	lag   func() time.Duration

	mu     sync.Mutex
	recent []ingest.Packet // from a keyframe on
	bytes  int
	clips  map[string]*recording
	closed bool
}

type recording struct {
	packets chan ingest.Packet
	until   time.Time
}

// NewRecorder returns a recorder for events that are known within some lag of their start, which may change.
func NewRecorder(track ingest.Track, lag func() time.Duration) *Recorder {
	return &Recorder{track: track, lag: lag, clips: map[string]*recording{}}
}

func size(p ingest.Packet) (n int) {
	for _, unit := range p.Units {
		n += len(unit)
	}
	return n
}

// Add takes the connection's next packet. It never waits for the disk.
func (r *Recorder) Add(p ingest.Packet) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if p.Key || len(r.recent) > 0 {
		r.recent, r.bytes = append(r.recent, p), r.bytes+size(p)
	}
	if p.Key {
		r.forget(r.keyBefore(p.Arrived.Add(-Margin - r.lag())))
	}
	for r.bytes > maxRecent {
		next := 1
		for next < len(r.recent) && !r.recent[next].Key {
			next++
		}
		r.forget(next)
	}
	for id, c := range r.clips {
		if len(c.packets) == cap(c.packets) || p.Arrived.After(c.until) {
			close(c.packets)
			delete(r.clips, id)
		} else {
			c.packets <- p
		}
	}
}

// keyBefore is the place of the last keyframe that arrived by t, or else of the oldest.
func (r *Recorder) keyBefore(t time.Time) (place int) {
	for i, p := range r.recent {
		if p.Key && !p.Arrived.After(t) {
			place = i
		}
	}
	return place
}

func (r *Recorder) forget(packets int) {
	for _, p := range r.recent[:packets] {
		r.bytes -= size(p)
	}
	r.recent = slices.Delete(r.recent, 0, packets)
}

// Start begins the clip of an event, and returns its name, or "" if that failed.
func (r *Recorder) Start(store *Store, id string, at time.Time) string {
	f, err := store.create(id + ".mp4")
	if err != nil {
		store.complain(err)
		return ""
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	before := r.recent[r.keyBefore(at.Add(-Margin)):]
	c := &recording{make(chan ingest.Packet, len(before)+maxUnwritten), at.Add(maxLength)}
	for _, p := range before {
		c.packets <- p
	}
	if r.closed {
		close(c.packets)
	} else {
		r.clips[id] = c
	}
	store.writers.Go(func() {
		// One clip may not push all the others out.
		store.complain(writeMP4(r.track, c.packets, store.limits.Load().maxBytes/4, func(data []byte) error { return store.write(f, data) }))
		store.complain(f.Close())
		store.finished(id + ".mp4")
	})
	return id + ".mp4"
}

// End lets an event's clip run on for the margin.
func (r *Recorder) End(id string, at time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c := r.clips[id]; c != nil && at.Add(Margin).Before(c.until) {
		c.until = at.Add(Margin)
	}
}

// Close ends all clips. One that starts later has only the recent packets.
func (r *Recorder) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.clips {
		close(c.packets)
	}
	r.clips, r.closed = nil, true
}
