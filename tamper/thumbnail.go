package tamper

import "tubelet/video"

// Every frame is reduced to one size whatever its shape, so that cost and thresholds do not depend on the camera.
const (
	thumbWidth  = 128
	thumbHeight = 72

	// A cell is a square of the thumbnail's pixels.
	cellSide = 4
	columns  = thumbWidth / cellSide
	rows     = thumbHeight / cellSide
	cells    = columns * rows

	// A pixel of the thumbnail is the sum of four samples of r + 2g + b, which is so many times their grey level.
	greyLevel = 16
	// ignoredGrey is what video.Box.Paint leaves where the user ignores the picture.
	ignoredGrey = 0x74 * greyLevel
)

// thumbnail is a small grey copy of a frame, in sixteenths of a grey level.
type thumbnail [thumbHeight][thumbWidth]int16

// fill samples a frame. It reads as many pixels of a large frame as of a small one.
func (t *thumbnail) fill(f *video.Frame) {
	var offsets [thumbWidth][2]int
	for x := range offsets {
		offsets[x][0] = 3 * ((4*x + 1) * f.Width / (4 * thumbWidth))
		offsets[x][1] = 3 * ((4*x + 3) * f.Width / (4 * thumbWidth))
	}
	stride := 3 * f.Width
	for y := range t {
		upper := f.Pix[(4*y+1)*f.Height/(4*thumbHeight)*stride:][:stride]
		lower := f.Pix[(4*y+3)*f.Height/(4*thumbHeight)*stride:][:stride]
		row := &t[y]
		for x := range row {
			left, right := offsets[x][0], offsets[x][1]
			row[x] = luma(upper, left) + luma(upper, right) + luma(lower, left) + luma(lower, right)
		}
	}
}

// luma is four times the grey level of the pixel at an offset.
func luma(row []byte, offset int) int16 {
	rgb := row[offset : offset+3 : offset+3]
	return int16(rgb[0]) + 2*int16(rgb[1]) + int16(rgb[2])
}
