package cluster

import (
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// settling is how long a new session waits before it claims, so that workers that start together, or
// come back together after an outage, know of each other.
const settling = beat / 2

// assign moves this worker one step towards its quota. Every worker computes the same quotas from the
// same view, and only a write against a camera's last revision changes its owner.
func (m *Member) assign(ctx context.Context) {
	held, free, mine, strays := map[string]int{}, []string(nil), []string(nil), []string(nil)
	m.expireLeases(ctx)
	for key, o := range m.owners {
		if o.session == m.session && (m.cameras[key] == "" || m.released[key] == o.revision) {
			strays = append(strays, key)
		}
	}
	for key := range m.cameras {
		switch o := m.owners[key]; {
		case o.session == "" || m.isOver(o.session):
			free = append(free, key)
		case o.session != m.session:
			held[o.session]++
		case m.released[key] != o.revision:
			mine = append(mine, key)
		}
	}
	held[m.session] = len(mine)
	slices.Sort(mine)
	slices.Sort(free)

	quota, before := m.quota(held, len(free))
	if len(mine) > quota {
		mine, strays = mine[:quota], append(strays, mine[quota:]...)
	}
	m.watch(m.names(mine))
	for _, key := range strays {
		m.released[key] = m.owners[key].revision
	}
	m.write(ctx, strays, "")
	if wanted := min(quota-len(mine), len(free)); wanted > 0 && time.Since(m.since) >= settling {
		first := min(before, len(free)-wanted) // each takes its own run, so that few claims collide
		m.write(ctx, free[first:][:wanted], m.session)
	}
}

func (m *Member) names(keys []string) (names []string) {
	for _, key := range keys {
		names = append(names, m.cameras[key])
	}
	return names
}

func (v *view) isOver(session string) bool {
	l, known := v.leases[session]
	return known && l.Name == ""
}

// quota returns how many cameras this worker should have, and how many those before it still want.
func (m *Member) quota(held map[string]int, cameras int) (own, before int) {
	var sessions []string
	var shares []share
	for _, session := range slices.Sorted(maps.Keys(m.leases)) {
		if l := m.leases[session]; l.Name != "" {
			if l.Fault != "" { // it may not know the free cameras
				l.Capacity = min(l.Capacity, held[session])
			}
			sessions, shares, cameras = append(sessions, session), append(shares, share{l.Capacity, held[session]}), cameras+held[session]
		}
	}
	balance(shares, cameras)
	for i, session := range sessions {
		if session == m.session {
			return shares[i].cameras, before
		}
		before += max(shares[i].cameras-held[session], 0)
	}
	return held[m.session], before
}

// expireLeases ends the sessions whose leases have expired, and forgets those that own nothing.
func (m *Member) expireLeases(ctx context.Context) {
	owning := map[string]bool{}
	for _, o := range m.owners {
		if _, known := m.leases[o.session]; o.session != "" && !known {
			m.leases[o.session] = seenLease{Worker: Worker{Name: "unknown"}}
		}
		owning[o.session] = true
	}
	for session, l := range m.leases {
		switch {
		case session == m.session || time.Since(l.at) < leaseLife:
		case l.Name != "":
			request, cancel := context.WithTimeout(ctx, beat)
			revision, err := m.leaseBucket.Update(request, session, over, 0)
			if cancel(); err == nil {
				l = seenLease{revision: revision, at: time.Now()}
			} else {
				l.at = time.Now().Add(beat/4 - leaseLife)
			}
			m.leases[session] = l
		case !owning[session]:
			delete(m.leases, session)
		}
	}
}

// write gives some cameras to a session, or to none. The feed tells of a write whose answer is lost.
func (m *Member) write(ctx context.Context, keys []string, session string) {
	ctx, cancel := context.WithTimeout(ctx, beat)
	defer cancel()
	var g errgroup.Group
	g.SetLimit(32)
	revisions := make([]uint64, len(keys))
	for i, key := range keys {
		last := m.owners[key].revision
		g.Go(func() (err error) {
			revisions[i], err = m.stateBucket.Update(ctx, key, []byte(session), last)
			return err
		})
	}
	_ = g.Wait() // the next step tries again
	for i, key := range keys {
		m.noteOwner(key, owner{session, revisions[i]})
	}
}
