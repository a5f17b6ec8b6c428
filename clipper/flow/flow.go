// Package flow estimates optical flow: the method of Lucas and Kanade on overlapping patches, from
// coarse to fine.
package flow

import (
	"encoding/binary"

	"tubelet/video"
)

const (
	// Cell is the side of the square, in a frame's pixels, that has one vector.
	Cell = 2 * stride

	patch, stride = 8, 4 // in the pixels of a level
	levels        = 3
	iterations    = 4
	// noise is the mean change, in grey levels, under which a patch has not moved.
	noise = 2.5
	// damping keeps a patch with little texture where the coarser level put it.
	damping = 4 * patch * patch
)

// Field is how far each cell of a picture has moved, in cells, rightwards and down.
type Field struct {
	Width, Height int
	X, Y          []float32
}

// Picture is a frame in grey, at a half, a quarter and an eighth of its size.
type Picture [levels]plane

type plane struct {
	width, height int
	pix           []float32
}

// NewPicture prepares a frame whose sides are at least 128 pixels.
func NewPicture(f *video.Frame) *Picture {
	var p Picture
	width, height := f.Width, f.Height
	for l := range p {
		above := width
		width, height = width/2, height/2
		p[l] = plane{width, height, make([]float32, width*height)}
		for y := range height {
			to := p[l].pix[y*width:][:width]
			if l > 0 {
				a, b := p[l-1].pix[2*y*above:], p[l-1].pix[(2*y+1)*above:]
				for x := range to {
					to[x] = (a[2*x] + a[2*x+1] + b[2*x] + b[2*x+1]) / 4
				}
				continue
			}
			greyPairs(to, f.Pix[6*y*above:], f.Pix[(6*y+3)*above:])
		}
	}
	return &p
}

// greyPairs averages each two by two pixels of two rows, with green counted twice. The bytes of a pair are
// added in lanes of 16 bits, which a product then weighs and sums in its top lane.
func greyPairs(to []float32, upper, lower []byte) {
	const lanes = 0x00ff_00ff_00ff
	pair := func(p []byte) uint64 {
		return uint64(binary.LittleEndian.Uint32(p)) | uint64(binary.LittleEndian.Uint16(p[4:]))<<32
	}
	for x := range to {
		a, b := pair(upper[6*x:6*x+6]), pair(lower[6*x:6*x+6])
		rbg, grb := a&lanes+b&lanes, a>>8&lanes+b>>8&lanes
		to[x] = float32(int32((rbg*0x0001_0001_0002_0000+grb*0x0002_0001_0001_0000)>>48)) / 16
	}
}

// Between returns the flow from one picture to another of the same size.
func Between(from, to *Picture) *Field {
	coarse := &Field{1, 1, []float32{0}, []float32{0}}
	for l := levels - 1; l >= 0; l-- {
		w, h := from[l].width/stride, from[l].height/stride
		f := &Field{w, h, make([]float32, w*h), make([]float32, w*h)}
		for i := range f.X {
			above := min(i/w/2, coarse.Height-1)*coarse.Width + min(i%w/2, coarse.Width-1)
			x, y := follow(from[l], to[l], i%w*stride-(patch-stride)/2, i/w*stride-(patch-stride)/2, 2*stride*coarse.X[above], 2*stride*coarse.Y[above])
			f.X[i], f.Y[i] = x/stride, y/stride
		}
		coarse = f
	}
	return coarse
}

type block [patch][patch]float32

// follow returns how many pixels a patch has moved, starting from a guess.
func follow(from, to plane, left, top int, x, y float32) (float32, float32) {
	left, top = min(max(left, 1), from.width-patch-1), min(max(top, 1), from.height-patch-1)
	var change float32
	for r := range patch {
		a, b := from.pix[(top+r)*from.width+left:][:patch], to.pix[(top+r)*from.width+left:][:patch]
		two := func(c int) float32 { return (a[c]-b[c])*(a[c]-b[c]) + (a[c+1]-b[c+1])*(a[c+1]-b[c+1]) }
		change += two(0) + two(2) + (two(4) + two(6)) // few of the sums wait for each other
	}
	if change < noise*noise*patch*patch {
		return 0, 0
	}

	var template, dx, dy block
	xx, xy, yy := float32(damping), float32(0), float32(damping)
	for r := range patch {
		at := (top+r)*from.width + left
		row, up, down := from.pix[at-1:][:patch+2], from.pix[at-from.width:][:patch], from.pix[at+from.width:][:patch]
		for c := range patch {
			gx, gy := (row[c+2]-row[c])/2, (down[c]-up[c])/2
			template[r][c], dx[r][c], dy[r][c] = row[c+1], gx, gy
			xx, xy, yy = xx+gx*gx, xy+gx*gy, yy+gy*gy
		}
	}
	var bestX, bestY float32
	for range iterations {
		alongX, alongY, left := mismatch(&template, &dx, &dy, to, float32(left)+x, float32(top)+y)
		stepX, stepY := (yy*alongX-xy*alongY)/(xx*yy-xy*xy), (xx*alongY-xy*alongX)/(xx*yy-xy*xy)
		switch {
		case left <= change || x == 0 && y == 0: // with no motion, the two differ only by rounding
			change, x, y = left, x-stepX, y-stepY
			if bestX, bestY = x, y; stepX*stepX+stepY*stepY < 0.01 {
				return x, y
			}
		case bestX == 0 && bestY == 0: // the guess was worse than no motion
			x, y = 0, 0
		default:
			return bestX, bestY
		}
	}
	return bestX, bestY
}

// mismatch compares a template with the patch at a place between pixels. It returns the difference
// along each gradient, and its square.
func mismatch(template, dx, dy *block, p plane, left, top float32) (alongX, alongY, square float32) {
	left, top = min(max(left, 0), float32(p.width-patch-1)), min(max(top, 0), float32(p.height-patch-1))
	fx, fy := left-float32(int(left)), top-float32(int(top))
	w00, w01, w10, w11 := (1-fx)*(1-fy), fx*(1-fy), (1-fx)*fy, fx*fy
	for r := range patch {
		at := (int(top)+r)*p.width + int(left)
		a, b := p.pix[at:][:patch+1], p.pix[at+p.width:][:patch+1]
		for c := range patch {
			d := w00*a[c] + w01*a[c+1] + w10*b[c] + w11*b[c+1] - template[r][c]
			alongX, alongY, square = alongX+d*dx[r][c], alongY+d*dy[r][c], square+d*d
		}
	}
	return alongX, alongY, square
}
