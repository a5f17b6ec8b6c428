package nn

import (
	"sync"
	"sync/atomic"
	"time"
)

// job is an operation cut into tasks that can run in any order.
type job interface {
	do(task, thread int)
}

// spinTime is how long a thread spins for the next step. An operation lasts about as long as it
// takes to wake a thread, so they do not sleep between operations.
const spinTime = 100 * time.Microsecond

// team spreads jobs over threads. The caller never waits for a helper to arrive: it takes over
// the tasks of one that is late or has lost its core.
type team struct {
	// gate is locked between jobs. Helpers hold it for reading while they work.
	gate    sync.RWMutex
	round   atomic.Uint64
	job     job
	grain   int
	threads int
	members []member
}

// member has a run of neighbouring tasks, so that what one prefetches serves the next.
type member struct {
	next  atomic.Int64
	end   int
	alive atomic.Bool
	_     [104]byte // its own cache lines
}

func newTeam(threads int) *team {
	t := &team{members: make([]member, threads)}
	t.gate.Lock()
	return t
}

// run does tasks 0 to tasks-1 of j, grain at a time.
func (t *team) run(j job, tasks, grain, threads int) {
	t.job, t.grain, t.threads = j, grain, max(min(threads, tasks/grain), 1)
	for i := range t.threads {
		t.members[i].next.Store(int64(tasks * i / t.threads))
		t.members[i].end = tasks * (i + 1) / t.threads
	}
	if t.threads == 1 {
		t.work(0)
		return
	}
	t.gate.Unlock()
	t.round.Add(1)
	for i := 1; i < t.threads; i++ {
		if !t.members[i].alive.Swap(true) {
			go t.help(i)
		}
	}
	t.work(0)
	if !spin(t.gate.TryLock) {
		t.gate.Lock()
	}
}

func (t *team) work(thread int) {
	for i := range t.threads {
		m := &t.members[(thread+i)%t.threads]
		for {
			end := int(m.next.Add(int64(t.grain)))
			if end-t.grain >= m.end {
				break
			}
			for task := end - t.grain; task < min(end, m.end); task++ {
				t.job.do(task, thread)
			}
		}
	}
}

// help ends when jobs stop coming, so a team needs no closing.
func (t *team) help(thread int) {
	defer t.members[thread].alive.Store(false)
	var seen uint64
	for spin(func() bool { return t.round.Load() != seen }) {
		seen = t.round.Load()
		if !t.gate.TryRLock() {
			continue
		}
		needed := thread < t.threads
		if needed {
			t.work(thread)
		}
		t.gate.RUnlock()
		if !needed {
			return
		}
	}
}

func spin(done func() bool) bool {
	for start := time.Now(); time.Since(start) < spinTime; {
		if done() {
			return true
		}
	}
	return false
}
