package xclip

import (
	"slices"

	"tubelet/infer"
	"tubelet/infer/granularity"
	"tubelet/infer/nn"
	"tubelet/video"
)

// clip is the encodings of a clip's frames, and then its result.
type clip struct {
	frames  [clipFrames]*infer.Encoding
	reading infer.Reading
}

// grid is what a view keeps for as long as its pictures have one size.
type grid struct {
	width, height int
	positions     [][]float32
	holder        granularity.Holder
	cache         [layers]nn.KVCache // nil when no token is held
	newest        *infer.Encoding
}

type view struct {
	encoder  *frameEncoder
	grid     *grid
	pictures [clipFrames]*video.Frame // of clip
	clip     *clip
	work     infer.Work
}

func (v *view) Work() infer.Work { return v.work }

// advance moves the view to its next clip, and appends the frames that need encoding. If the
// encodings are those of the last clip, as in a still picture, v.clip stays the same.
func (v *view) advance(pictures []*video.Frame, frames []*frame) []*frame {
	next := new(clip)
	for i, picture := range pictures {
		if !v.encoder.Stock {
			if at := slices.Index(pictures[:i], picture); at >= 0 {
				next.frames[i] = next.frames[at]
			} else if at := slices.Index(v.pictures[:], picture); at >= 0 {
				next.frames[i] = v.clip.frames[at]
			}
		}
		if next.frames[i] == nil {
			if f := v.plan(picture); f != nil {
				frames = append(frames, f)
			}
			next.frames[i] = v.grid.newest
		}
	}
	v.pictures = [clipFrames]*video.Frame(pictures)
	if v.clip == nil || v.clip.frames != next.frames {
		v.clip = next
	}
	return frames
}

// plan decides which of a new picture's patches to compute, and returns nil if none.
func (v *view) plan(picture *video.Frame) *frame {
	if v.grid == nil || v.grid.width != picture.Width || v.grid.height != picture.Height {
		v.grid = v.encoder.newGrid(picture.Width, picture.Height)
	}
	g, patches := v.grid, len(v.grid.positions)-1
	var due []int
	if g.cache[0] != nil {
		due = g.holder.Due(picture)
	} else {
		for p := range patches {
			due = append(due, p)
		}
	}
	v.work.Frames++
	v.work.Patches += patches
	v.work.Computed += len(due)
	if len(due) == 0 {
		return nil
	}
	f := newFrame(picture, g, due, uint64(v.work.Frames))
	g.newest = f.out
	return f
}
