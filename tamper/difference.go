package tamper

const (
	patchSide  = 2 * cellSide
	maxPatches = thumbWidth * thumbHeight / (patchSide * patchSide)
)

// patch is a square of two cells a side.
type patch struct {
	// left and top are in pixels of the thumbnail.
	left, top int
	// textured is false where the picture is flat. Noise is clipped or encoded away there, even in a live scene.
	textured bool
	// clock says that a large clock overlay may reach into the patch.
	clock bool
}

// appendPatches appends the patches that are judged and visible.
func appendPatches(patches []patch, v *view) []patch {
	// Fine energy is measured inside a cell, so a black bar gains none from the picture beside it.
	const minTexture = 8
	const clockRows = overlayRows + 2
	for row := v.top; row < v.bottom; row += 2 {
		for column := 0; column < columns; column += 2 {
			first, last := &v.cells[row][column], &v.cells[row+1][column+1]
			if !first.visible && !last.visible {
				continue
			}
			patches = append(patches, patch{
				left:     cellSide * column,
				top:      cellSide * row,
				textured: min(first.fine, last.fine) > 0 && first.fine+last.fine > 2*minTexture,
				clock:    row < clockRows || row >= rows-clockRows,
			})
		}
	}
	return patches
}

// difference sums up how far the patches of two thumbnails are apart, in grey levels.
type difference struct {
	// least is the first decile of the textured patches, and median their median.
	least, median float32
	// largest is the most of any patch that no clock reaches.
	largest float32
}

// showsMotion reports whether some patch has changed far more than rounding changes one.
func (d difference) showsMotion() bool { return d.largest > 1.5+3*d.median }

// measureDifference returns false if no patch is textured, as a calm picture then cannot be told from a stuck one.
func measureDifference(a, b *thumbnail, patches []patch) (difference, bool) {
	textured := make([]float32, 0, maxPatches)
	var d difference
	for _, p := range patches {
		distance := p.distance(a, b)
		if p.textured {
			textured = append(textured, distance)
		}
		if !p.clock {
			d.largest = max(d.largest, distance)
		}
	}
	d.least = quantile(textured, 0.1, 0)
	d.median = quantile(textured, 0.5, 0)
	return d, len(textured) > 0
}

// distance is the mean absolute difference within the patch.
func (p patch) distance(a, b *thumbnail) float32 {
	sum := 0
	for y := p.top; y < p.top+patchSide; y++ {
		rowA := (*[patchSide]int16)(a[y][p.left:])
		rowB := (*[patchSide]int16)(b[y][p.left:])
		for x := range patchSide {
			d := int(rowA[x] - rowB[x])
			sum += max(d, -d)
		}
	}
	return float32(sum) / (patchSide * patchSide * greyLevel)
}
