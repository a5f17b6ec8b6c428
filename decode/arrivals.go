package decode

import (
	"sync"
	"time"

	"tubelet/ingest"
)

type arrival struct {
	stamp time.Duration
	at    time.Time
	cuts  int // how many packets so far were marked Cut
}

// arrivals remembers when recent packets came, for the frames that FFmpeg makes of them.
type arrivals struct {
	mu    sync.Mutex
	ring  [512]arrival
	count int
	cuts  int
}

func (a *arrivals) add(stamp time.Duration, p ingest.Packet) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if p.Cut {
		a.cuts++
	}
	a.ring[a.count%len(a.ring)] = arrival{stamp, p.Arrived, a.cuts}
	a.count++
}

// find returns the latest packet with this timestamp or, failing that, the one nearest to it.
func (a *arrivals) find(stamp time.Duration) arrival {
	a.mu.Lock()
	defer a.mu.Unlock()
	var best arrival
	for i := a.count - 1; i >= max(0, a.count-len(a.ring)); i-- {
		p := a.ring[i%len(a.ring)]
		if p.stamp == stamp {
			return p
		}
		if i == a.count-1 || (p.stamp-stamp).Abs() < (best.stamp-stamp).Abs() {
			best = p
		}
	}
	return best
}
