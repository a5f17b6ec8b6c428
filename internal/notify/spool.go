package notify

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tubelet/event"
)

// pending is a notice that waits, and the file that keeps it through a restart, if any.
type pending struct {
	Notice
	file string
}

func (p pending) forget() { _ = os.Remove(p.file) }

// suffix ends the names of a target's files, and does not give its URL away.
func (t Target) suffix() string { return fmt.Sprintf("-%.8x.json", sha256.Sum256([]byte(t.URL))) }

// keep writes a notice down. If that fails it waits in memory alone; a full disk is reported elsewhere.
func (n *Notifier) keep(target int, notice Notice) pending {
	p := pending{Notice: notice}
	if data, err := json.Marshal(notice); n.dir != "" && err == nil {
		p.file = filepath.Join(n.dir, event.NewID()+n.targets[target].suffix())
		_ = os.MkdirAll(n.dir, 0o700)
		_ = os.WriteFile(p.file, data, 0o600)
	}
	return p
}

// resume queues what an earlier process left, oldest first.
func (n *Notifier) resume() {
	entries, _ := os.ReadDir(n.dir)
	for _, e := range entries {
		p := pending{file: filepath.Join(n.dir, e.Name())}
		data, _ := os.ReadFile(p.file)
		if json.Unmarshal(data, &p.Notice) != nil || time.Since(p.At) > patience {
			n.log.Error("a notice was not delivered", "text", p.Text)
			p.forget()
		} else if i := slices.IndexFunc(n.targets, func(t Target) bool { return strings.HasSuffix(p.file, t.suffix()) }); i >= 0 {
			n.push(i, p)
		}
	}
}
