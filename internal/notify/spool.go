package notify

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tubelet/event"
	"tubelet/internal/queue"
)

// pending is a notice that waits, and the file that keeps it through a restart, if any.
type pending struct {
	Notice
	file string
}

// suffix ends the names of a target's files, and does not give its URL away.
func suffix(key string) string { return fmt.Sprintf("-%.8x.json", sha256.Sum256([]byte(key))) }

func (p pending) isFor(key string) bool { return strings.HasSuffix(p.file, suffix(key)) }

// spool keeps notices in files. It has a queue of its own, as a disk that hangs must not hold up an alarm.
// A notice that cannot be written waits in memory alone; the disk is reported elsewhere.
type spool struct{ writes *queue.Queue[func()] }

func newSpool() *spool { return &spool{queue.Each(10*maxQueued, func(write func()) { write() })} }

func (s *spool) add(n Notice, dir, key string) pending {
	p := pending{Notice: n}
	data, err := json.Marshal(n)
	if dir == "" || err != nil {
		return p
	}
	p.file = filepath.Join(dir, event.NewID()+suffix(key))
	s.writes.Push(func() {
		_ = os.MkdirAll(dir, 0o700)
		_ = os.WriteFile(p.file, data, 0o600)
	})
	return p
}

func (s *spool) remove(p pending) {
	if p.file != "" {
		s.writes.Push(func() { _ = os.Remove(p.file) })
	}
}

func (s *spool) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	s.writes.Close(ctx)
}

// readSpool returns a folder's notices, oldest first. One that cannot be read is empty, and so is too old to send.
func readSpool(dir string) (all []pending) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		p := pending{file: filepath.Join(dir, e.Name())}
		data, _ := os.ReadFile(p.file)
		_ = json.Unmarshal(data, &p.Notice)
		all = append(all, p)
	}
	return all
}
