package tamper

// overlayRows is how many rows of cells, at the top and again at the bottom, may hold a camera's clock and name.
const overlayRows = 3

// vector is the direction of an edge with its angle doubled, so that light on dark equals dark on light.
type vector struct{ x, y float32 }

func (v vector) dot(o vector) float32 { return v.x*o.x + v.y*o.y }

// cell describes a small square of the picture. Energies are means of squares, in grey levels squared.
type cell struct {
	// visible is false in and beside the areas that the user ignores.
	visible bool
	// edge is up to 1 long for a clear edge of any contrast, and near 0 for flatness or noise.
	edge vector
	// slope is the mean gradient, over a distance of one cell.
	slope vector
	// fine is the energy of second differences between pixels, which blur removes first.
	fine float32
	// medium is the energy of the gradient over one cell.
	medium float32
	// coarse is the energy of the gradient over two cells, which outlasts blur and so measures contrast.
	coarse float32
}

// view is a picture as a grid of cells.
type view struct {
	cells [rows][columns]cell
	// top and bottom bound the rows that are judged; bottom is the first one left out.
	top, bottom int
}

// measure fills the view from a thumbnail.
func (v *view) measure(t *thumbnail) {
	var half [2 * rows][2 * columns]float32
	var means [rows][columns]float32
	for y := range half {
		upper, lower := &t[2*y], &t[2*y+1]
		for x := range half[y] {
			half[y][x] = float32(upper[2*x]+upper[2*x+1]+lower[2*x]+lower[2*x+1]) / (4 * greyLevel)
			means[y/2][x/2] += half[y][x] / 4
		}
	}
	for row := range rows {
		for column := range columns {
			c := gradients(&half, row, column)
			c.fine = fineEnergy(t, row, column)
			dx := means[row][min(column+1, columns-1)] - means[row][max(column-1, 0)]
			dy := means[min(row+1, rows-1)][column] - means[max(row-1, 0)][column]
			c.coarse = dx*dx + dy*dy
			v.cells[row][column] = c
		}
	}
	v.hideIgnored(t)
	v.chooseRows()
}

// gradients measures one cell's structure tensor, on the thumbnail at half size.
func gradients(half *[2 * rows][2 * columns]float32, row, column int) cell {
	// A gradient much fainter than one grey level is the encoder's rounding.
	const faint = 1

	var xx, yy, xy float32
	var slope vector
	for y := 2 * row; y < 2*row+2; y++ {
		above, here, below := &half[max(y-1, 0)], &half[y], &half[min(y+1, 2*rows-1)]
		for x := 2 * column; x < 2*column+2; x++ {
			dx := here[min(x+1, 2*columns-1)] - here[max(x-1, 0)]
			dy := below[x] - above[x]
			xx += dx * dx
			yy += dy * dy
			xy += dx * dy
			slope.x += dx
			slope.y += dy
		}
	}
	scale := 1 / (xx + yy + 4*faint)
	return cell{
		visible: true,
		edge:    vector{(xx - yy) * scale, 2 * xy * scale},
		slope:   vector{slope.x / 4, slope.y / 4},
		medium:  (xx + yy) / 4,
	}
}

// fineEnergy takes second differences at the four inner pixels of a cell, which need no pixel outside it.
func fineEnergy(t *thumbnail, row, column int) float32 {
	sum := 0
	for y := cellSide*row + 1; y < cellSide*row+3; y++ {
		for x := cellSide*column + 1; x < cellSide*column+3; x++ {
			dxx := int(t[y][x-1] - 2*t[y][x] + t[y][x+1])
			dyy := int(t[y-1][x] - 2*t[y][x] + t[y+1][x])
			sum += dxx*dxx + dyy*dyy
		}
	}
	return float32(sum) / (4 * greyLevel * greyLevel)
}

// hideIgnored hides painted cells and those around them, as the paint's border would pass for part of the scene.
// The paint may reach most of the way into the next cell, and the coarse gradient one cell beyond that.
func (v *view) hideIgnored(t *thumbnail) {
	const reach = 2
	for row := range rows {
		for column := range columns {
			if !isPainted(t, row, column) {
				continue
			}
			for y := max(row-reach, 0); y <= min(row+reach, rows-1); y++ {
				for x := max(column-reach, 0); x <= min(column+reach, columns-1); x++ {
					v.cells[y][x].visible = false
				}
			}
		}
	}
}

func isPainted(t *thumbnail, row, column int) bool {
	painted := [cellSide]int16{ignoredGrey, ignoredGrey, ignoredGrey, ignoredGrey}
	for y := range cellSide {
		if [cellSide]int16(t[cellSide*row+y][cellSide*column:]) != painted {
			return false
		}
	}
	return true
}

// chooseRows leaves out the overlay's rows, which stay sharp and in place whatever is done to the lens.
// They are judged after all if the user ignores nearly everything else.
func (v *view) chooseRows() {
	v.top, v.bottom = overlayRows, rows-overlayRows
	if 4*v.countVisible(v.top, v.bottom) < v.countVisible(0, rows) {
		v.top, v.bottom = 0, rows
	}
}

func (v *view) countVisible(top, bottom int) int {
	count := 0
	for row := top; row < bottom; row++ {
		for column := range columns {
			if v.cells[row][column].visible {
				count++
			}
		}
	}
	return count
}

// blend moves the view some share of the way to another.
func (v *view) blend(to *view, share float32) {
	for row := range rows {
		for column := range columns {
			c, target := &v.cells[row][column], &to.cells[row][column]
			if !target.visible {
				continue
			}
			if !c.visible {
				*c = *target
				continue
			}
			c.edge.x += share * (target.edge.x - c.edge.x)
			c.edge.y += share * (target.edge.y - c.edge.y)
			c.slope.x += share * (target.slope.x - c.slope.x)
			c.slope.y += share * (target.slope.y - c.slope.y)
			c.fine += share * (target.fine - c.fine)
			c.medium += share * (target.medium - c.medium)
			c.coarse += share * (target.coarse - c.coarse)
		}
	}
}
