package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"tubelet/internal/wholefile"
)

// Config is what all workers are to watch.
type Config struct {
	// Text is the shared part of a configuration, and Cameras names those in it.
	Text    string   `json:"text"`
	Cameras []string `json:"cameras"`
	// Taught has, for each taught action, the SHA-256 of its file, which names it in the object store.
	Taught map[string]string `json:"taught,omitempty"`
	// Saved is when the newest of those files was.
	Saved time.Time `json:"saved"`

	Revision uint64            `json:"-"`
	files    map[string][]byte // by SHA-256, until it is published
}

// AddTaught reads an action's file.
func (s *Config) AddTaught(action, path string) error {
	data, err := os.ReadFile(path)
	if s.Taught == nil {
		s.Taught, s.files = map[string]string{}, map[string][]byte{}
	}
	s.Taught[action] = fmt.Sprintf("%x", sha256.Sum256(data))
	s.files[s.Taught[action]] = data
	return err
}

// Same reports whether two sites say the same.
func (s Config) Same(o Config) bool { return s.Text == o.Text && maps.Equal(s.Taught, o.Taught) }

var taughtStore = jetstream.ObjectStoreConfig{Bucket: "taught"}

// Publish stores a site and its taught files. If the cluster's was saved later it stays, so that a
// worker that starts with an old file undoes nothing. It reports whether this one is in force.
func (c *Cluster) Publish(ctx context.Context, s Config) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		var current Config
		if e, err := c.stateBucket.Get(ctx, siteKey); err == nil {
			_ = json.Unmarshal(e.Value(), &current) // what is not a site is replaced
			current.Revision = e.Revision()
		} else if !errors.Is(err, jetstream.ErrKeyNotFound) {
			return false, err
		}
		if same := current.Same(s); same || current.Saved.After(s.Saved) {
			return same, nil
		}
		for sum, data := range s.files {
			store, err := c.objects(ctx, taughtStore)
			if err == nil {
				_, err = store.PutBytes(ctx, sum, data)
			}
			if err != nil {
				return false, err
			}
		}
		value, _ := json.Marshal(s)
		if _, err := c.stateBucket.Update(ctx, siteKey, value, current.Revision); !conflict(err) {
			return err == nil, err
		}
	}
}

var isSum = regexp.MustCompile(`^[0-9a-f]{64}$`).MatchString

// Fetch returns the path in dir of a site's taught file, which it downloads if need be.
func (c *Cluster) Fetch(ctx context.Context, sum, dir string) (string, error) {
	if !isSum(sum) {
		return "", errors.New("the cluster has no file for it; save the configuration again")
	}
	path := filepath.Join(dir, sum+".safetensors")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 5*beat)
	defer cancel()
	store, err := c.objects(ctx, taughtStore)
	if err != nil {
		return "", err
	}
	data, err := store.GetBytes(ctx, sum)
	if err != nil {
		return "", err
	}
	return path, errors.Join(os.MkdirAll(dir, 0o700), wholefile.Write(path, data, 0o600))
}
