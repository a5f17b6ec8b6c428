// Package evidence keeps a picture and a video clip of each event, within limits of age and size.
package evidence

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tubelet/video"

	"golang.org/x/time/rate"
)

// IsName reports whether a file is named as evidence is: by its event's ID. No other is deleted.
var IsName = regexp.MustCompile(`^[0-9A-Z]{26}\.(jpg|mp4)$`).MatchString

// Store is a folder of evidence that only its owner can read.
type Store struct {
	Dir string

	limits    atomic.Pointer[limits]
	onFile    atomic.Pointer[func(name string)]
	log       *slog.Logger
	complaint rate.Sometimes
	used      atomic.Int64
	over      chan struct{}
	writers   sync.WaitGroup
}

type limits struct {
	maxAge   time.Duration
	maxBytes int64
}

// Open keeps a folder within its limits until ctx ends. The folder is made when it is first needed.
func Open(ctx context.Context, dir string, maxAge time.Duration, maxBytes int64, log *slog.Logger) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{Dir: dir, log: log, complaint: rate.Sometimes{Interval: time.Minute}, over: make(chan struct{}, 1)}
	s.limits.Store(&limits{maxAge, maxBytes})
	s.prune()
	go func() {
		for {
			select {
			case <-time.After(min(s.limits.Load().maxAge, time.Minute)):
			case <-s.over:
			case <-ctx.Done():
				return
			}
			s.prune()
		}
	}()
	return s, nil
}

// SetLimits takes effect at once.
func (s *Store) SetLimits(maxAge time.Duration, maxBytes int64) {
	s.limits.Store(&limits{maxAge, maxBytes})
	s.pruneSoon()
}

// OnFile has the name of each file told once it is whole, from now on.
func (s *Store) OnFile(tell func(name string)) { s.onFile.Store(&tell) }

func (s *Store) pruneSoon() {
	select {
	case s.over <- struct{}{}:
	default:
	}
}

// Wait returns when the clips of all closed recorders are written.
func (s *Store) Wait() { s.writers.Wait() }

// prune deletes from the oldest on. Over the size limit it frees a tenth, so that it runs seldom.
func (s *Store) prune() {
	counted := s.used.Load()
	l := s.limits.Load()
	entries, _ := os.ReadDir(s.Dir) // sorted by name, which is by time; create reports a bad folder
	var kept int64
	full := false
	for _, entry := range slices.Backward(entries) {
		info, err := entry.Info()
		if err != nil || !IsName(entry.Name()) {
			continue
		}
		full = full || kept+info.Size() > l.maxBytes-l.maxBytes/10
		if !full && time.Since(info.ModTime()) <= l.maxAge {
			kept += info.Size()
		} else {
			s.complain(os.Remove(filepath.Join(s.Dir, entry.Name())))
		}
	}
	s.used.Add(kept - counted)
}

func (s *Store) finished(name string) {
	if tell := s.onFile.Load(); tell != nil {
		(*tell)(name)
	}
}

func (s *Store) complain(err error) {
	if err != nil {
		s.complaint.Do(func() { s.log.Error("cannot keep evidence; recognition goes on", "error", err) })
	}
}

func (s *Store) create(name string) (*os.File, error) {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Join(s.Dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

func (s *Store) write(f *os.File, data []byte) error {
	n, err := f.Write(data)
	used := s.used.Add(int64(n))
	if used > s.limits.Load().maxBytes {
		s.pruneSoon()
	}
	return err
}

// Snapshot saves a frame as an event's picture, and returns its name, or "" if that failed.
func (s *Store) Snapshot(id string, frame *video.Frame) string {
	f, err := s.create(id + ".jpg")
	if err == nil {
		if err = s.write(f, frame.JPEG(90)); err != nil {
			_ = os.Remove(f.Name())
		}
		s.complain(f.Close())
	}
	if err != nil {
		s.complain(fmt.Errorf("saving a picture: %w", err))
		return ""
	}
	s.finished(id + ".jpg")
	return id + ".jpg"
}
