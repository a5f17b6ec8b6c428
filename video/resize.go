package video

import (
	"encoding/binary"
	"math"
)

// tap is a source pixel's share of a resized one, in 256ths.
type tap struct {
	at     int
	weight uint64
}

// taps spreads n pixels from one edge to another of a side of size pixels, by a triangle filter that
// widens as the picture shrinks. What lies outside the side repeats its end.
func taps(from, to float64, size, n int) [][]tap {
	step := (to - from) * float64(size) / float64(n)
	reach := max(math.Abs(step), 1)
	all := make([][]tap, n)
	flat := make([]tap, 0, n*int(2*reach+2))
	for i := range all {
		centre := from*float64(size) + (float64(i)+0.5)*step - 0.5
		first, last := math.Floor(centre-reach)+1, math.Ceil(centre+reach)-1
		var total, sum, given float64
		for x := first; x <= last; x++ {
			total += reach - math.Abs(x-centre)
		}
		start := len(flat)
		for x := first; x <= last; x++ {
			sum += reach - math.Abs(x-centre)
			weight := math.Round(256*sum/total) - given
			if weight > 0 {
				flat = append(flat, tap{min(max(int(x), 0), size-1), uint64(weight)})
				given += weight
			}
		}
		all[i] = flat[start:]
	}
	return all
}

// Resize returns the box of a frame at a new size. A box whose left is beyond its right mirrors it.
func (b Box) Resize(f *Frame, width, height int) *Frame {
	out := *f
	out.Width, out.Height = width, height
	out.Pix = make([]byte, 3*width*height)
	across := taps(b[0], b[2], f.Width, width)
	low, high := f.Width, 0 // the columns that are read
	for _, t := range across {
		low = min(low, t[0].at)
		high = max(high, t[len(t)-1].at+1)
	}
	line := make([]byte, 3*f.Width+1)
	for y, down := range taps(b[1], b[3], f.Height, height) {
		blendRows(line[3*low:3*high], f.Pix[3*low:], 3*f.Width, down)
		to := out.Pix[3*y*width:]
		for x, pixel := range across {
			sum := uint64(0x80_0080_0080) // red, blue and green, each with a half for rounding
			for _, t := range pixel {
				rgb := uint64(binary.LittleEndian.Uint32(line[3*t.at:]))
				sum += (rgb&0xff00ff | rgb&0xff00<<24) * t.weight
			}
			*(*[3]byte)(to[3*x:]) = [3]byte{byte(sum >> 8), byte(sum >> 40), byte(sum >> 24)}
		}
	}
	return &out
}

// blendRows works on eight bytes at a time, as even and odd ones in 16-bit lanes.
func blendRows(dst, pix []byte, stride int, rows []tap) {
	const low, half = 0x00ff00ff00ff00ff, 0x0080008000800080
	x := 0
	for ; x+8 <= len(dst); x += 8 {
		even, odd := uint64(half), uint64(half)
		for _, t := range rows {
			v := binary.LittleEndian.Uint64(pix[t.at*stride+x:])
			even += (v & low) * t.weight
			odd += (v >> 8 & low) * t.weight
		}
		binary.LittleEndian.PutUint64(dst[x:], even>>8&low|odd&^low)
	}
	for ; x < len(dst); x++ {
		sum := uint64(128)
		for _, t := range rows {
			sum += uint64(pix[t.at*stride+x]) * t.weight
		}
		dst[x] = byte(sum >> 8)
	}
}
