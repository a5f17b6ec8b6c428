package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"
	"time"

	"tubelet/event"

	"github.com/nats-io/nats.go/jetstream"
)

// over is the value that ends a session. Creating it proves that the lease has expired, and no renewal
// can follow it.
var over = []byte("{}")

// lease is one session's right to own cameras. Each camera's entry names a session, so the servers'
// load does not grow with the cameras.
type lease struct {
	session  string
	revision uint64
	renewed  time.Time // from before the request was sent
}

// trusted goes by both clocks: the wall clock may be set back, and the other stops while the machine sleeps.
func (l *lease) trusted() bool {
	return l != nil && time.Since(l.renewed) < leaseTrust && time.Since(l.renewed.Round(0)) < leaseTrust
}

// holder keeps a lease.
type holder struct {
	kv      jetstream.KeyValue
	current atomic.Pointer[lease]
}

// renew starts a new session if the last is over. It goes on with that one if it can, however late.
func (h *holder) renew(ctx context.Context, w Worker) error {
	ctx, cancel := context.WithTimeout(ctx, beat)
	defer cancel()
	value, _ := json.Marshal(w)
	next, last := lease{session: event.NewID(), renewed: time.Now()}, h.current.Load()
	if last != nil {
		next.session, next.revision = last.session, last.revision
	}
	var err error
	if next.revision, err = h.kv.Update(ctx, next.session, value, next.revision); err == nil {
		h.current.Store(&next)
	}
	if last == nil || !conflict(err) {
		return err
	}
	// Either the session is over, or a renewal was stored and its answer lost.
	var stored Worker
	if e, lookup := h.kv.Get(ctx, last.session); lookup == nil && json.Unmarshal(e.Value(), &stored) == nil && stored.Name != "" {
		h.current.Store(&lease{last.session, e.Revision(), last.renewed})
	} else if lookup == nil || errors.Is(lookup, jetstream.ErrKeyNotFound) && !last.trusted() {
		h.current.Store(nil)
	}
	return err
}

// conflict is true of a write that was refused because another came first.
func conflict(err error) bool {
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (api.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || api.ErrorCode == wrongLastSequenceInFlight)
}

// wrongLastSequenceInFlight is what replicated streams answer while the other write is being stored.
const wrongLastSequenceInFlight = 10164
