package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"tubelet/internal/notify"
)

// inbox is a webhook that keeps what it is sent.
type inbox struct {
	mu      sync.Mutex
	notices []notify.Notice
}

func newInbox(t *testing.T) (url string, in *inbox) {
	in = new(inbox)
	s := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var n notify.Notice
		if json.NewDecoder(r.Body).Decode(&n) == nil { // a sender may give up half way
			in.mu.Lock()
			defer in.mu.Unlock()
			in.notices = append(in.notices, n)
		}
	}))
	t.Cleanup(s.Close)
	return s.URL, in
}

func (in *inbox) all() []notify.Notice {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.notices)
}

func (in *inbox) clear() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.notices = nil
}

// of lists the notices of some type about a camera, or about none.
func (in *inbox) of(kind, camera string) []notify.Notice {
	return slices.DeleteFunc(in.all(), func(n notify.Notice) bool { return n.Type != kind || n.Camera != camera })
}

// await returns the first of those.
func (in *inbox) await(t *testing.T, kind, camera string) notify.Notice {
	t.Helper()
	eventually(t, func() bool { return len(in.of(kind, camera)) > 0 }, func() string { return fmt.Sprintf("%s of %q among %+v", kind, camera, in.all()) })
	return in.of(kind, camera)[0]
}

// last is a camera's last outage or recovery.
func (in *inbox) last(camera string) notify.Notice {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, n := range slices.Backward(in.notices) {
		if n.Camera == camera && n.Type != notify.Start {
			return n
		}
	}
	return notify.Notice{}
}
