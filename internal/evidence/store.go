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
	// OnFile, if set before any is made, is told the name of each file once it is whole.
	OnFile func(name string)

	maxAge   time.Duration
	maxBytes int64

	log       *slog.Logger
	complaint rate.Sometimes
	used      atomic.Int64
	over      chan struct{}
	writers   sync.WaitGroup
}

// Open makes the folder if need be, and keeps it within its limits until ctx ends.
func Open(ctx context.Context, dir string, maxAge time.Duration, maxBytes int64, log *slog.Logger) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{Dir: dir, maxAge: maxAge, maxBytes: maxBytes, log: log, complaint: rate.Sometimes{Interval: time.Minute}, over: make(chan struct{}, 1)}
	s.prune()
	go func() {
		for tick := time.Tick(min(maxAge, time.Minute)); ; s.prune() {
			select {
			case <-tick:
			case <-s.over:
			case <-ctx.Done():
				return
			}
		}
	}()
	return s, nil
}

// Wait returns when the clips of all closed recorders are written.
func (s *Store) Wait() { s.writers.Wait() }

// prune deletes from the oldest on. Over the size limit it frees a tenth, so that it runs seldom.
func (s *Store) prune() {
	counted := s.used.Load()
	entries, _ := os.ReadDir(s.Dir) // sorted by name, which is by time; create reports a bad folder
	var kept int64
	full := false
	for _, entry := range slices.Backward(entries) {
		info, err := entry.Info()
		if err != nil || !IsName(entry.Name()) {
			continue
		}
		full = full || kept+info.Size() > s.maxBytes-s.maxBytes/10
		if !full && time.Since(info.ModTime()) <= s.maxAge {
			kept += info.Size()
		} else {
			s.complain(os.Remove(filepath.Join(s.Dir, entry.Name())))
		}
	}
	s.used.Add(kept - counted)
}

func (s *Store) finished(name string) {
	if s.OnFile != nil {
		s.OnFile(name)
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
	if s.used.Add(int64(n)) > s.maxBytes {
		select {
		case s.over <- struct{}{}:
		default:
		}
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
