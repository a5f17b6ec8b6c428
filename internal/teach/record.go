package teach

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"tubelet/decode"
	"tubelet/infer"
	"tubelet/infer/cachefile"
	"tubelet/infer/temporal"
	"tubelet/ingest/ffmpeg"
	"tubelet/internal/batch"
	"tubelet/internal/dataset"
	"tubelet/score"
	"tubelet/video"
	"tubelet/watch"
)

// By default, variations are added while all the footage stays within enough.
const enough, someVariations = 5 * time.Minute, 4

// recording is a video with the features of its clips.
type recording struct {
	dataset.Video
	content [sha256.Size]byte
	takes   []take // as it is, and then its variations
}

func (r *recording) length() time.Duration { return r.takes[0].moments[len(r.takes[0].moments)-1].End }

// take is one playing of a video, with its spans in the take's own time.
type take struct {
	dataset.Video
	moments []score.Moment // without their readings
}

// record gets the features of every video that can be read.
func (l Lesson) record(ctx context.Context, p *watch.Pipeline, needs temporal.Needs) ([]*recording, error) {
	cache := openCache(cmp.Or(l.Cache, filepath.Join(cachefile.Dir(l.Config.Data), "features")))
	setting := fmt.Sprint(score.Encoder(p.Engine.Model, p.Camera.Length), p.Clipping, needs, l.Camera.Rotate, l.Camera.Aspect, l.Config.Granularity, l.Config.Precision)
	play := func(v *recording, n int) error {
		t := take{Video: v.Video}
		source := watch.FileDecoder(v.Path)
		key := fmt.Sprint(setting, v.content)
		if n > 0 {
			variation := vary(binary.LittleEndian.Uint64(v.content[:]), n, l.framing(v))
			t.Spans, key = nil, fmt.Sprint(key, variation)
			for _, s := range v.Spans {
				t.Spans = append(t.Spans, dataset.Span{Start: variation.time(s.Start), End: variation.time(s.End)})
			}
			source = func(ctx context.Context, o decode.Options, out chan<- video.Frame) error {
				return variation.decode(ctx, v.Path, o, out)
			}
		}
		var err error
		t.moments, err = cache.get(key, func() ([]score.Moment, error) { return observe(ctx, p, source, needs) })
		v.takes = append(v.takes, t)
		return err
	}

	recordings, err := batch.Gather(ctx, l.Videos, "Watching", l.Log, func(v dataset.Video) (r *recording, err error) {
		r = &recording{Video: v}
		if r.content, err = hashFile(v.Path); err != nil {
			return nil, err
		}
		if err := play(r, 0); err != nil {
			return nil, err
		}
		return r, v.CheckLength(r.length())
	})
	if err != nil {
		return nil, err
	}
	total := time.Millisecond
	for _, r := range recordings {
		total += r.length()
	}
	variations := min(int(enough/total)-1, someVariations)
	if l.Variations != nil {
		variations = *l.Variations
	}
	if variations <= 0 {
		return recordings, nil
	}
	return batch.Gather(ctx, recordings, "Varying", l.Log, func(r *recording) (_ *recording, err error) {
		for n := 1; n <= variations && err == nil; n++ {
			err = play(r, n)
		}
		return r, err
	})
}

func (l Lesson) framing(r *recording) framing {
	switch {
	case len(l.Camera.Zones)+len(l.Camera.Ignore) > 0:
		return fixed
	case r.Action == dataset.None:
		return anywhere
	}
	return wider
}

func hashFile(path string) (sum [sha256.Size]byte, err error) {
	if _, err := ffmpeg.FileInput(path); err != nil {
		return sum, err
	}
	f, err := os.Open(path)
	if err != nil {
		return sum, err
	}
	defer f.Close() //nolint:errcheck // only read
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return [sha256.Size]byte(hash.Sum(nil)), err
}

func observe(ctx context.Context, p *watch.Pipeline, source watch.Decoder, needs temporal.Needs) (moments []score.Moment, err error) {
	observer := score.Observer{Needs: &needs}
	err = p.Play(ctx, source, func(r infer.Result) {
		m := observer.Observe(r)
		for i := range m.Sightings {
			m.Sightings[i].Reading = infer.Reading{} // it is large, and taught actions do not use it
		}
		moments = append(moments, m)
	})
	return moments, err
}
