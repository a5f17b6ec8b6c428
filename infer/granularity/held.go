package granularity

import (
	"cmp"
	"encoding/binary"
	"slices"

	"tubelet/video"
)

const (
	// cell is the side of the squares that pixels are averaged over, which removes sensor noise.
	cell = 4
	// rotation is the number of frames in which every patch has a turn to be refreshed. It misses that
	// turn if it was computed fewer than recent frames ago.
	rotation, recent = 8, 4
	// settling is how long refreshing goes on after a change. The first rotation still attends to
	// old tokens, so there is a second.
	settling = 2 * rotation
	// idlePace is the number of frames between refreshes in a picture that has settled.
	idlePace = 16
	// newScene is the mean change of a whole picture, in grey levels, that drops all held tokens.
	newScene = 24
)

// Holder finds the patches of a view that must be computed again. The others keep their tokens.
//
// A patch is compared with what it showed when it was last computed, so slow drift adds up. A held
// token also carries the context of its time, so patches are refreshed in rotation. Once the
// picture has settled, the rotation only idles.
type Holder struct {
	// Side is a patch's size in pixels, a multiple of 8.
	Side int
	// Threshold is the mean change, in grey levels, from which a patch has changed.
	Threshold float32
	// Crowd is how many changed patches are sure to be computed. Beyond that the threshold rises
	// with a patch's rank: twice as many need twice the change. The others wait for a later frame.
	Crowd int

	computed, now []uint16 // sums over cells, one patch after another
	turn          int
	computedIn    []int // the turn, for each patch
	busy          bool  // most of the last frame had changed
	quiet         int   // frames since the last change
}

// Due returns the patches to compute for the next frame, in reading order. It returns none when
// the last frame's result still holds. All frames must be of one size.
func (h *Holder) Due(f *video.Frame) []int {
	patches, size := f.Width/h.Side*(f.Height/h.Side), 3*h.Side*h.Side/(cell*cell)
	first := h.computed == nil
	if first {
		h.computed, h.now, h.computedIn = make([]uint16, patches*size), make([]uint16, patches*size), make([]int, patches)
	}
	h.sumCells(f)

	changes, total := make([]float32, patches), float32(0)
	var changed []int
	for p := range changes {
		changes[p] = float32(distance(h.now[p*size:][:size], h.computed[p*size:][:size])) / float32(size*cell*cell)
		if total += changes[p]; changes[p] >= h.Threshold {
			changed = append(changed, p)
		}
	}
	// A calm picture that changes everywhere at once has new light, however slight.
	all := first || total >= newScene*float32(patches) || !h.busy && 8*len(changed) >= 7*patches
	h.busy = 2*len(changed) > patches
	if h.quiet++; all || changed != nil {
		h.quiet = 0
	}
	if h.quiet > settling && h.quiet%idlePace != 0 {
		return nil
	}

	slices.SortStableFunc(changed, func(a, b int) int { return cmp.Compare(changes[b], changes[a]) })
	urgent := make([]bool, patches)
	for rank, p := range changed {
		urgent[p] = changes[p]*float32(h.Crowd) >= h.Threshold*float32(rank+1)
	}
	h.turn++
	var due []int
	for p := range patches {
		if all || urgent[p] || (p+h.turn)%rotation == 0 && h.turn-h.computedIn[p] >= recent {
			due, h.computedIn[p] = append(due, p), h.turn
			copy(h.computed[p*size:][:size], h.now[p*size:])
		}
	}
	return due
}

func distance(a, b []uint16) (sum int) {
	for i, v := range a {
		d := int(v) - int(b[i])
		sum += max(d, -d)
	}
	return sum
}

// sumCells adds up two cells at a time, as three words of 8 bytes from each of four rows.
func (h *Holder) sumCells(f *video.Frame) {
	const low = 0x00ff00ff00ff00ff
	stride, to := 3*f.Width, h.now
	for top := 0; top+h.Side <= f.Height; top += h.Side {
		for left := 0; left+h.Side <= f.Width; left += h.Side {
			for y := top; y < top+h.Side; y += cell {
				for x := left; x < left+h.Side; x += 2 * cell {
					var e0, o0, e1, o1, e2, o2 uint64 // sums of even and odd bytes, in 16-bit lanes
					for row := range cell {
						from := f.Pix[(y+row)*stride+3*x:][:24]
						a, b, c := binary.LittleEndian.Uint64(from), binary.LittleEndian.Uint64(from[8:]), binary.LittleEndian.Uint64(from[16:])
						e0, o0, e1, o1, e2, o2 = e0+a&low, o0+a>>8&low, e1+b&low, o1+b>>8&low, e2+c&low, o2+c>>8&low
					}
					// Bytes three apart are of one colour.
					*(*[6]uint16)(to) = [6]uint16{
						uint16(e0 + o0>>16 + e0>>48 + o1), uint16(o0 + e0>>32 + o0>>48 + e1>>16), uint16(e0>>16 + o0>>32 + e1 + o1>>16),
						uint16(e1>>32 + o1>>48 + e2>>16 + o2>>32), uint16(o1>>32 + e2 + o2>>16 + e2>>48), uint16(e1>>48 + o2 + e2>>32 + o2>>48),
					}
					to = to[6:]
				}
			}
		}
	}
}
