package teach

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tubelet/infer/cachefile"
	"tubelet/infer/temporal"
	"tubelet/score"
)

const (
	// featureVersion rises with any change to how features are computed.
	featureVersion = 7
	// unused is how long features are kept after they were last needed.
	unused = 30 * 24 * time.Hour
)

// cache is a folder of features. If it cannot be read or written, that costs only time.
type cache string

func openCache(dir string) cache {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > unused {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
	return cache(dir)
}

// entry is a file's content. Clips share frames, which gob would repeat.
type entry struct {
	Moments []score.Moment // without their frames
	Frames  []*temporal.Frame
	Uses    [][]int // of each sighting in turn
}

func (c cache) get(key string, compute func() ([]score.Moment, error)) ([]score.Moment, error) {
	path := filepath.Join(string(c), fmt.Sprintf("%d-%.16x", featureVersion, sha256.Sum256([]byte(key))))
	var e entry
	if gob.NewDecoder(bytes.NewReader(cachefile.Read(path))).Decode(&e) == nil {
		_ = os.Chtimes(path, time.Time{}, time.Now())
		return e.join(), nil
	}
	moments, err := compute()
	var file bytes.Buffer
	if err == nil && gob.NewEncoder(&file).Encode(split(moments)) == nil {
		cachefile.Write(path, file.Bytes())
	}
	return moments, err
}

func split(moments []score.Moment) (e entry) {
	places := map[*temporal.Frame]int{}
	for _, m := range moments {
		m.Sightings = slices.Clone(m.Sightings)
		for i, v := range m.Sightings {
			var uses []int
			for _, f := range v.Observation.Frames {
				if _, known := places[f]; !known {
					places[f], e.Frames = len(e.Frames), append(e.Frames, f)
				}
				uses = append(uses, places[f])
			}
			m.Sightings[i].Observation.Frames, e.Uses = nil, append(e.Uses, uses)
		}
		e.Moments = append(e.Moments, m)
	}
	return e
}

func (e entry) join() []score.Moment {
	for _, m := range e.Moments {
		for i := range m.Sightings {
			for _, place := range e.Uses[0] {
				m.Sightings[i].Observation.Frames = append(m.Sightings[i].Observation.Frames, e.Frames[place])
			}
			e.Uses = e.Uses[1:]
		}
	}
	return e.Moments
}
