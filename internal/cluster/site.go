package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"tubelet/internal/wholefile"
)

// Site is what all workers are to watch.
type Site struct {
	// Text is the shared part of a configuration, and Cameras names those in it.
	Text    string   `json:"text"`
	Cameras []string `json:"cameras"`
	// Taught has, for each taught action, the SHA-256 of its file, which names it in the object store.
	Taught map[string]string `json:"taught,omitempty"`
	// Saved is when the newest of those files was.
	Saved time.Time `json:"saved"`

	Revision uint64 `json:"-"`
}

var taughtStore = jetstream.ObjectStoreConfig{Bucket: "taught"}

// Publish stores a site and the taught files of its actions. If the cluster's was saved later it stays,
// so that a worker that starts with an old file undoes nothing. It reports whether this one is in force.
func (c *Cluster) Publish(ctx context.Context, s Site, taught map[string]string) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	files := map[string][]byte{}
	for action, path := range taught {
		data, err := os.ReadFile(path)
		if err != nil {
			return false, err
		}
		if s.Taught == nil {
			s.Taught = map[string]string{}
		}
		s.Taught[action] = fmt.Sprintf("%x", sha256.Sum256(data))
		files[s.Taught[action]] = data
	}
	for {
		var current Site
		if e, err := c.stateBucket.Get(ctx, siteKey); err == nil {
			_ = json.Unmarshal(e.Value(), &current) // what is not a site is replaced
			current.Revision = e.Revision()
		} else if !errors.Is(err, jetstream.ErrKeyNotFound) {
			return false, err
		}
		if same := current.Text == s.Text && reflect.DeepEqual(current.Taught, s.Taught); same || current.Saved.After(s.Saved) {
			return same, nil
		}
		for sum, data := range files {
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
