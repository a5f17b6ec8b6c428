package mgmvit

import "tubelet/infer/nn"

// grid is a size in time, height and width. A tensor has the class token and then a grid in reading order.
type grid [3]int

func (g grid) size() int { return g[0] * g[1] * g[2] }

// pooled is Eq. 8, for a padding of half the kernel.
func (g grid) pooled(stride grid) grid {
	return grid{g[0] / stride[0], g[1] / stride[1], g[2] / stride[2]}
}

// at is the coordinates of a place.
func (g grid) at(place int) grid {
	return grid{place / (g[1] * g[2]), place / g[2] % g[1], place % g[2]}
}

// row is that of some coordinates, or -1 outside the grid.
func (g grid) row(t, y, x int) int {
	if min(t, y, x) < 0 || t >= g[0] || y >= g[1] || x >= g[2] {
		return -1
	}
	return 1 + (t*g[1]+y)*g[2] + x
}

// spatial is a stride that leaves time alone.
func spatial(stride int) grid { return grid{1, stride, stride} }

// covering is the smallest kernel with which windows overlap: s + 1, where they move by more than one.
func covering(stride int) grid { return spatial(stride | 1) }

// windows returns the rows under each place of a kernel.
func (g grid) windows(kernel, stride grid) (windows [][]int) {
	out := g.pooled(stride)
	for place := range out.size() {
		c, rows := out.at(place), make([]int, kernel.size())
		for tap := range rows {
			k := kernel.at(tap)
			rows[tap] = g.row(c[0]*stride[0]+k[0]-kernel[0]/2, c[1]*stride[1]+k[1]-kernel[1]/2, c[2]*stride[2]+k[2]-kernel[2]/2)
		}
		windows = append(windows, rows)
	}
	return windows
}

// keepingClass returns windows that the class token passes by.
func keepingClass(windows [][]int) *nn.Windows {
	w := &nn.Windows{Kept: 1}
	for _, rows := range windows {
		w.Add(rows...)
	}
	return w
}

// compact returns a mix of the class token and the rows that the windows read, and makes them read
// that. It returns nil if they read all rows.
func (g grid) compact(windows [][]int) *nn.Mix {
	moved, read := make([]int, 1+g.size()), new(nn.Mix)
	for _, rows := range windows {
		for _, row := range rows {
			moved[max(row, 0)] = 1
		}
	}
	for row, used := range moved {
		if moved[row] = read.Rows(); used == 1 || row == 0 {
			read.Sum(row)
		}
	}
	if read.Rows() == len(moved) {
		return nil
	}
	for _, rows := range windows {
		for tap, row := range rows {
			if row >= 0 {
				rows[tap] = moved[row]
			}
		}
	}
	return read
}
