package publish

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"

	bolt "go.etcd.io/bbolt"
)

const (
	bucketQueue = "queue" // position -> message
	bucketOpen  = "open"  // event ID -> its latest message
	bucketMeta  = "meta"
)

type record struct{ bucket, key string }

// ackedRecord holds the stream sequence of the last message delivered.
var ackedRecord = record{bucketMeta, "acked"}

func queueRecord(position uint64) record {
	return record{bucketQueue, string(binary.BigEndian.AppendUint64(nil, position))}
}

// journal is the outbox's copy on disk. Changes gather until a commit succeeds,
// so the file is always a consistent past state and catches up after a full
// disk. A nil journal keeps nothing.
type journal struct {
	db      *bolt.DB
	changes map[record]*message // nil deletes
	acked   uint64
}

// openJournal opens the file in dir and reads it into o.
func openJournal(dir string, o *outbox) (*journal, error) {
	path := filepath.Join(dir, "outbox.db")
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: time.Second})
	if err != nil {
		return nil, unreadableJournal(path, err)
	}
	j := &journal{db: db, changes: map[record]*message{}}
	err = db.View(func(tx *bolt.Tx) error {
		return tx.ForEach(func(bucket []byte, b *bolt.Bucket) error {
			return b.ForEach(func(key, value []byte) error {
				if (record{string(bucket), string(key)}) == ackedRecord {
					return json.Unmarshal(value, &j.acked)
				}
				var m message
				if err := json.Unmarshal(value, &m); err != nil {
					return err
				}
				switch {
				case string(bucket) == bucketOpen:
					o.open[m.EventID] = m
				case string(bucket) == bucketQueue && len(key) == 8:
					o.position = binary.BigEndian.Uint64(key)
					o.queue = append(o.queue, &entry{message: m, position: o.position, maybeSent: true})
				}
				return nil
			})
		})
	})
	if err != nil {
		_ = db.Close()
		return nil, unreadableJournal(path, err)
	}
	return j, nil
}

func unreadableJournal(path string, err error) error {
	return fmt.Errorf("cannot open the outbox %s (%w): check the disk, or move the file away to start without its messages", path, err)
}

func (j *journal) put(r record, m message) {
	if j != nil {
		j.changes[r] = &m
	}
}

func (j *journal) remove(r record) {
	if j == nil {
		return
	}
	j.changes[r] = nil
	// Forgetting what never reached the file bounds changes while the disk is full.
	_ = j.db.View(func(tx *bolt.Tx) error {
		if b := tx.Bucket([]byte(r.bucket)); b == nil || b.Get([]byte(r.key)) == nil {
			delete(j.changes, r)
		}
		return nil
	})
}

// commit writes the gathered changes in one synced transaction.
func (j *journal) commit() error {
	err := j.db.Update(func(tx *bolt.Tx) error {
		for r, m := range j.changes {
			if err := write(tx, r, m); err != nil {
				return err
			}
		}
		return write(tx, ackedRecord, &j.acked)
	})
	if err == nil {
		clear(j.changes)
	}
	return err
}

// write stores value as JSON, or deletes the record if value is nil.
func write[T message | uint64](tx *bolt.Tx, r record, value *T) error {
	b, err := tx.CreateBucketIfNotExists([]byte(r.bucket))
	if err != nil {
		return err
	}
	if value == nil {
		return b.Delete([]byte(r.key))
	}
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return b.Put([]byte(r.key), data)
}
