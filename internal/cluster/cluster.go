// Package cluster shares cameras, a configuration and evidence among workers, through the buckets of
// JetStream. The servers order every write, so the workers need no protocol of their own.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// leaseLife is how long a lease lasts in its bucket after each renewal.
	leaseLife = 9 * time.Second
	// leaseTrust is how long a worker relies on it, counted from before it asked.
	leaseTrust = leaseLife - time.Second
	// beat paces renewals, and bounds each request of a member.
	beat = time.Second
)

// Cluster is the buckets of one name.
type Cluster struct {
	Name string
	// Replicas is how many copies new buckets get.
	Replicas int

	js          jetstream.JetStream
	leaseBucket jetstream.KeyValue // a Worker for each session
	stateBucket jetstream.KeyValue // each camera's owner, and the site
	log         *slog.Logger
}

// ValidName reports whether a name can be part of a bucket's.
var ValidName = regexp.MustCompile(`^[\w-]{1,48}$`).MatchString

func (c *Cluster) bucket(kind string) string { return "tubelet-" + c.Name + "-" + kind }

// Open finds a cluster's buckets. With replicas above 0 it makes those that are missing, with three
// copies or more if the servers are so many.
func Open(ctx context.Context, js jetstream.JetStream, name string, replicas int, log *slog.Logger) (c *Cluster, err error) {
	c = &Cluster{Name: name, Replicas: replicas, js: js, log: log}
	if nc := js.Conn(); replicas > 0 && nc.ConnectedClusterName() != "" && len(nc.Servers()) >= 3 {
		c.Replicas = max(replicas, 3)
	}
	open := func(kind string, life time.Duration) (jetstream.KeyValue, error) {
		ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
		defer cancel()
		kv, err := js.KeyValue(ctx, c.bucket(kind))
		if errors.Is(err, jetstream.ErrBucketNotFound) && replicas > 0 {
			return js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: c.bucket(kind), TTL: life, Replicas: c.Replicas})
		}
		return kv, err
	}
	if c.leaseBucket, err = open("leases", leaseLife); err == nil {
		c.stateBucket, err = open("state", 0)
	}
	switch {
	case errors.Is(err, jetstream.ErrBucketNotFound):
		return nil, fmt.Errorf("this NATS server has no cluster %q; check the name, or start tubelet run with it", name)
	case err != nil:
		return nil, fmt.Errorf("cannot open the buckets of cluster %q: %w; check that JetStream has a leader, and the user's permissions", name, err)
	}
	return c, nil
}

// objects opens an object store, which it makes if need be.
func (c *Cluster) objects(ctx context.Context, config jetstream.ObjectStoreConfig) (jetstream.ObjectStore, error) {
	config.Bucket, config.Replicas = c.bucket(config.Bucket), c.Replicas
	store, err := c.js.ObjectStore(ctx, config.Bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return c.js.CreateObjectStore(ctx, config)
	}
	return store, err
}
