package tamper

import "math"

// offset says how many cells to the right and down the scene has gone in the picture.
type offset struct{ x, y int }

// isFar reports whether the offset loses the view: over a quarter of the width or of the height.
func (o offset) isFar() bool {
	return 4*max(o.x, -o.x) > columns || 4*max(o.y, -o.y) > rows+2
}

// similarity is the correlation of two views' edges, from -1 to 1, with the second view shifted back by an offset.
// Each view's mean is taken off, as any two rooms share a liking for level and upright lines.
func similarity(usual, now *view, o offset) float32 {
	var count, both, usualEnergy, nowEnergy float32
	var usualSum, nowSum vector
	for row := max(usual.top, -o.y); row < min(usual.bottom, rows-o.y); row++ {
		for column := max(0, -o.x); column < min(columns, columns-o.x); column++ {
			a, b := &usual.cells[row][column], &now.cells[row+o.y][column+o.x]
			if !a.visible || !b.visible {
				continue
			}
			count++
			both += a.edge.dot(b.edge)
			usualEnergy += a.edge.dot(a.edge)
			nowEnergy += b.edge.dot(b.edge)
			usualSum.x += a.edge.x
			usualSum.y += a.edge.y
			nowSum.x += b.edge.x
			nowSum.y += b.edge.y
		}
	}
	if count == 0 {
		return 0
	}
	both -= usualSum.dot(nowSum) / count
	usualEnergy -= usualSum.dot(usualSum) / count
	nowEnergy -= nowSum.dot(nowSum) / count
	// The added 1 keeps a handful of cells, or faint ones, from agreeing by chance.
	return both / float32(math.Sqrt(float64((usualEnergy+1)*(nowEnergy+1))))
}

// bestOffset finds where the usual view lies in the picture, up to two fifths of it away.
func bestOffset(usual, now *view) (offset, float32) {
	const reachX, reachY = 2 * columns / 5, 2 * rows / 5
	var best offset
	bestScore := float32(-1)
	for y := -reachY; y <= reachY; y++ {
		for x := -reachX; x <= reachX; x++ {
			score := similarity(usual, now, offset{x, y})
			if score > bestScore {
				best, bestScore = offset{x, y}, score
			}
		}
	}
	return best, bestScore
}

// shiftBack undoes an offset. Cells that have left the picture are not visible.
func (v *view) shiftBack(o offset) {
	if o == (offset{}) {
		return
	}
	var shifted [rows][columns]cell
	for row := max(0, -o.y); row < min(rows, rows-o.y); row++ {
		for column := max(0, -o.x); column < min(columns, columns-o.x); column++ {
			shifted[row][column] = v.cells[row+o.y][column+o.x]
		}
	}
	v.cells = shifted
}
