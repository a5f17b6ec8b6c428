package tamper

import "math"

// A block is a few cells that vote together, so that a person or a lamp sways only the votes where it is.
const (
	blockRows    = 3
	blockColumns = 4
	maxBlocks    = cells / (blockRows * blockColumns)
)

// block holds the mean energies of its cells in one view.
type block struct {
	fine, coarse float32
	// detail is the medium energy that neither noise nor an even ramp of light accounts for.
	detail float32
}

// hasDetail reports whether anything can be made out in the block.
func (b block) hasDetail() bool {
	const minDetail = 2 // a gradient of 1.4 grey levels over a cell
	return b.detail > minDetail
}

// pair is one block in the usual view and in the present one.
type pair struct {
	usual, now block
	// steadiness is the mean squared length of the usual edges. It is low where people keep changing them.
	steadiness float32
	// permanence is the share of the usual medium energy that is in the mean of the usual pictures.
	// It is low where all the detail has come from people who pass a bare wall.
	permanence float32
	// agreement is the cosine between the usual edges and the present ones.
	agreement float32
}

// blockSum adds up cells.
type blockSum struct {
	count, fine, medium, coarse float32
	// edges and slopes add up squared lengths.
	edges, slopes float32
	slope         vector
}

func (s *blockSum) add(c *cell) {
	s.count++
	s.fine += c.fine
	s.medium += c.medium
	s.coarse += c.coarse
	s.edges += c.edge.dot(c.edge)
	s.slopes += c.slope.dot(c.slope)
	s.slope.x += c.slope.x
	s.slope.y += c.slope.y
}

// ramp is the energy of the gradient that all the cells share.
func (s *blockSum) ramp() float32 { return s.slope.dot(s.slope) / s.count }

func (s *blockSum) mean() block {
	// White noise has a twelfth as much medium energy as fine. Encoding smooths it, which raises the share.
	const noiseShare = 0.25
	return block{
		fine:   s.fine / s.count,
		coarse: s.coarse / s.count,
		detail: (s.medium - s.ramp() - noiseShare*s.fine) / s.count,
	}
}

// appendPairs appends the judged blocks of which both views show at least a third.
func appendPairs(pairs []pair, usual, now *view) []pair {
	for top := now.top; top < now.bottom; top += blockRows {
		for left := 0; left < columns; left += blockColumns {
			var usualSum, nowSum blockSum
			var both float32
			for row := top; row < top+blockRows; row++ {
				for column := left; column < left+blockColumns; column++ {
					a, b := &usual.cells[row][column], &now.cells[row][column]
					if a.visible && b.visible {
						usualSum.add(a)
						nowSum.add(b)
						both += a.edge.dot(b.edge)
					}
				}
			}
			if 3*nowSum.count < blockRows*blockColumns {
				continue
			}
			pairs = append(pairs, pair{
				usual:      usualSum.mean(),
				now:        nowSum.mean(),
				steadiness: usualSum.edges / usualSum.count,
				permanence: (usualSum.slopes - usualSum.ramp()) / (usualSum.medium + tinyEnergy),
				agreement:  both / float32(math.Sqrt(float64(usualSum.edges*nowSum.edges))+0.01),
			})
		}
	}
	return pairs
}
