package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Worker is what a lease says of its holder. One without a name marks a session that is over.
type Worker struct {
	Name     string `json:"name,omitempty"`
	Capacity int    `json:"capacity"`
	// Load is the share of its threads' time that the model takes.
	Load float64 `json:"load"`
	// Console is its address, if it has one.
	Console string `json:"console,omitempty"`
	// Fault says why it is not using the newest configuration.
	Fault string `json:"fault,omitempty"`
	// Troubled has the reason of each of its cameras that is not online.
	Troubled map[string]string `json:"troubled,omitempty"`
}

// view is the buckets as far as they have been seen.
type view struct {
	leases map[string]seenLease // by session
	owners map[string]owner     // by key
	site   Config

	leasesAt, stateAt uint64 // the newest revision that each watcher has brought
}

type seenLease struct {
	Worker
	revision uint64
	at       time.Time
}

// owner has no session while a camera is free.
type owner struct {
	session  string
	revision uint64
}

const cameraKeys, siteKey = "camera.", "site"

func cameraKey(name string) string {
	return fmt.Sprintf("%s%.12x", cameraKeys, sha256.Sum256([]byte(name)))
}

func newView() view { return view{leases: map[string]seenLease{}, owners: map[string]owner{}} }

func (v *view) noteLease(e jetstream.KeyValueEntry) {
	if v.leasesAt = max(v.leasesAt, e.Revision()); e.Revision() > v.leases[e.Key()].revision {
		seen := seenLease{revision: e.Revision(), at: time.Now()}
		_ = json.Unmarshal(e.Value(), &seen.Worker) // what is not a worker is over
		v.leases[e.Key()] = seen
	}
}

func (v *view) noteState(e jetstream.KeyValueEntry) {
	v.stateAt = max(v.stateAt, e.Revision())
	if strings.HasPrefix(e.Key(), cameraKeys) {
		v.noteOwner(e.Key(), owner{string(e.Value()), e.Revision()})
	} else if site := (Config{Revision: e.Revision()}); e.Key() == siteKey && site.Revision > v.site.Revision && json.Unmarshal(e.Value(), &site) == nil {
		v.site = site
	}
}

func (v *view) noteOwner(key string, o owner) {
	if o.revision > v.owners[key].revision {
		v.owners[key] = o
	}
}

// feed brings the changes of both buckets.
type feed struct {
	leases, state <-chan jetstream.KeyValueEntry
	stop          context.CancelFunc
}

var errFeed = errors.New("NATS did not list the cluster's buckets in time")

// follow brings a view up to date, and returns what will keep it so.
func (c *Cluster) follow(ctx context.Context, v *view) (f feed, err error) {
	ctx, f.stop = context.WithCancel(ctx)
	late := time.AfterFunc(2*beat, f.stop)
	watch := func(kv jetstream.KeyValue, note func(jetstream.KeyValueEntry)) (<-chan jetstream.KeyValueEntry, error) {
		w, err := kv.WatchAll(ctx)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { // it may be waiting to send
			for range w.Updates() {
			}
		})
		for {
			select {
			case e := <-w.Updates():
				if e == nil {
					return w.Updates(), ctx.Err()
				}
				note(e)
			case <-ctx.Done():
				return nil, errFeed
			}
		}
	}
	if f.leases, err = watch(c.leaseBucket, v.noteLease); err == nil {
		f.state, err = watch(c.stateBucket, v.noteState)
	}
	if !late.Stop() || err != nil {
		f.stop()
		return feed{stop: f.stop}, errors.Join(errFeed, err)
	}
	return f, nil
}
