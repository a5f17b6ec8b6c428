package cluster

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"tubelet/internal/evidence"
	"tubelet/internal/queue"
)

// slowestLink, in bytes a second, bounds the time of an upload.
const slowestLink = 50_000

// Evidence copies a worker's evidence to the object store, where all can find it.
type Evidence struct {
	cluster *Cluster
	config  jetstream.ObjectStoreConfig
	dir     string
	tasks   *queue.Queue[storeTask]
}

// storeTask is tried until it works.
type storeTask func(context.Context, jetstream.ObjectStore) error

// NewEvidence copies what an earlier process left in a folder, and then each file that is added, until it is
// closed. The limits shape a new object store.
func (c *Cluster) NewEvidence(dir string, maxAge time.Duration, maxBytes int64) *Evidence {
	e := &Evidence{cluster: c, config: jetstream.ObjectStoreConfig{Bucket: "evidence", TTL: maxAge, MaxBytes: maxBytes}, dir: dir}
	e.tasks = queue.New(queue.Options[storeTask]{
		Size:    10_000, // the next start finds any that are shed
		Deliver: e.try,
		OnRetry: func(err error) { c.log.Warn("evidence waits to be shared", "error", err) },
	})
	earlier, _ := os.ReadDir(dir)
	e.tasks.Push(func(ctx context.Context, store jetstream.ObjectStore) error { return e.addMissing(ctx, store, earlier) })
	return e
}

// Add queues a file that is whole.
func (e *Evidence) Add(name string) {
	e.tasks.Push(func(ctx context.Context, store jetstream.ObjectStore) error { return e.put(ctx, store, name) })
}

// Close copies what is queued until ctx ends.
func (e *Evidence) Close(ctx context.Context) { e.tasks.Close(ctx) }

// Get returns a file that any worker made.
func (e *Evidence) Get(ctx context.Context, name string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	store, err := e.cluster.objects(ctx, e.config)
	if err != nil {
		return nil, err
	}
	return store.GetBytes(ctx, name)
}

func (e *Evidence) try(ctx context.Context, task storeTask) error {
	request, cancel := context.WithTimeout(ctx, 5*beat)
	defer cancel()
	store, err := e.cluster.objects(request, e.config)
	if err != nil {
		return err
	}
	return task(ctx, store)
}

func (e *Evidence) addMissing(ctx context.Context, store jetstream.ObjectStore, files []fs.DirEntry) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	stored, err := list(ctx, store)
	if err != nil {
		return err
	}
	status, _ := store.Status(ctx)
	full := status != nil && len(stored) > 0 && status.Size() > uint64(e.config.MaxBytes/2) // older ones were deleted for room
	for _, file := range files {
		at, found := slices.BinarySearchFunc(stored, file.Name(), func(o *jetstream.ObjectInfo, name string) int { return strings.Compare(o.Name, name) })
		if !found && evidence.IsName(file.Name()) && (at > 0 || !full) {
			e.Add(file.Name())
		}
	}
	return nil
}

// list is sorted by name, which is by time.
func list(ctx context.Context, store jetstream.ObjectStore) ([]*jetstream.ObjectInfo, error) {
	stored, err := store.List(ctx)
	if errors.Is(err, jetstream.ErrNoObjectsFound) {
		return nil, nil
	}
	slices.SortFunc(stored, func(a, b *jetstream.ObjectInfo) int { return strings.Compare(a.Name, b.Name) })
	return stored, err
}

// put makes room first, as a full object store refuses new files rather than drops old ones.
func (e *Evidence) put(ctx context.Context, store jetstream.ObjectStore, name string) error {
	data, err := os.ReadFile(filepath.Join(e.dir, name))
	if err != nil {
		return nil // it has been pruned
	}
	ctx, cancel := context.WithTimeout(ctx, 10*beat+time.Duration(len(data)/slowestLink)*time.Second)
	defer cancel()
	status, err := store.Status(ctx)
	if err != nil {
		return err
	}
	limit := status.(*jetstream.ObjectBucketStatus).StreamInfo().Config.MaxBytes
	if over := int64(status.Size()) + int64(len(data)) - limit*9/10; limit > 0 && int64(len(data)) > limit/2 {
		return nil // it stays on this worker alone
	} else if limit > 0 && over > 0 {
		stored, err := list(ctx, store)
		if err != nil {
			return err
		} else if purged, err := e.purgeOrphans(ctx, stored); purged || err != nil {
			return cmp.Or(err, errors.New("an unfinished upload was in the way"))
		}
		for over += limit / 10; err == nil && over > 0 && len(stored) > 0; stored = stored[1:] {
			over, err = over-int64(stored[0].Size), store.Delete(ctx, stored[0].Name)
		}
		if err != nil {
			return err
		}
	}
	_, err = store.PutBytes(ctx, name, data)
	return err
}

// purgeOrphans deletes the chunks that broken uploads have left, which no object names.
func (e *Evidence) purgeOrphans(ctx context.Context, stored []*jetstream.ObjectInfo) (purged bool, err error) {
	bucket := e.cluster.bucket(e.config.Bucket)
	stream, err := e.cluster.js.Stream(ctx, "OBJ_"+bucket)
	if err != nil {
		return false, err
	}
	chunks := "$O." + bucket + ".C."
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(chunks+">"))
	if err != nil {
		return false, err
	}
	for _, o := range stored {
		delete(info.State.Subjects, chunks+o.NUID)
	}
	for subject := range info.State.Subjects {
		if last, err := stream.GetLastMsgForSubject(ctx, subject); err == nil && time.Since(last.Time) > time.Minute {
			purged = stream.Purge(ctx, jetstream.WithPurgeSubject(subject)) == nil || purged
		}
	}
	return purged, nil
}
