package tamper

import (
	"math"
	"slices"
)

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
func (b block) hasDetail() bool { return b.detail > 2 }

// pair is one block in the usual view and in the present one.
type pair struct {
	usual, now block
	// steadiness is the mean squared length of the usual edges. It is low where people keep changing them.
	steadiness float32
	// agreement is the cosine between the usual edges and the present ones.
	agreement float32
}

// blockSum adds up cells.
type blockSum struct {
	count, fine, medium, coarse, edges float32
	slope                              vector
}

func (s *blockSum) add(c *cell) {
	s.count++
	s.fine += c.fine
	s.medium += c.medium
	s.coarse += c.coarse
	s.edges += c.edge.dot(c.edge)
	s.slope.x += c.slope.x
	s.slope.y += c.slope.y
}

func (s *blockSum) mean() block {
	// White noise has a twelfth as much medium energy as fine. Encoding smooths it, which raises the share.
	const noiseShare = 0.25
	ramp := s.slope.dot(s.slope) / s.count
	return block{
		fine:   s.fine / s.count,
		coarse: s.coarse / s.count,
		detail: (s.medium - ramp - noiseShare*s.fine) / s.count,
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
				agreement:  both / float32(math.Sqrt(float64(usualSum.edges*nowSum.edges))+0.01),
			})
		}
	}
	return pairs
}

// isBlank reports whether next to nothing can be made out in a view. It needs no reference.
func isBlank(v *view) bool {
	pairs := appendPairs(make([]pair, 0, maxBlocks), v, v)
	detailed := 0
	for _, p := range pairs {
		if p.now.hasDetail() {
			detailed++
		}
	}
	return 20*detailed <= len(pairs)
}

// comparison sets the present view against the usual one, over the landmarks:
// the blocks that usually have steady detail.
type comparison struct {
	landmarks int
	// lost is the share of landmarks whose edges no longer agree.
	lost float32
	// wiped is the share that are lost, with little or no detail in their place.
	wiped float32
	// sharpness is fine energy for each unit of contrast, as a share of the usual, at the median landmark.
	sharpness float32
	// contrast is coarse energy as a share of the usual, at the median landmark.
	contrast float32
}

func compare(usual, now *view) comparison {
	pairs := appendPairs(make([]pair, 0, maxBlocks), usual, now)
	usualNoise, nowNoise := noiseFloors(pairs)
	sharpness := make([]float32, 0, maxBlocks)
	contrast := make([]float32, 0, maxBlocks)
	var c comparison
	for _, p := range pairs {
		if !p.usual.hasDetail() || p.steadiness < 0.15 {
			continue
		}
		c.landmarks++
		if p.agreement < 0.55 {
			c.lost++
			if !p.now.hasDetail() || p.now.detail < p.usual.detail/30 {
				c.wiped++
			}
		}
		gain := (p.now.coarse + 0.1) / (p.usual.coarse + 0.1)
		contrast = append(contrast, gain)
		if p.usual.fine > 2*usualNoise {
			sharpness = append(sharpness, (p.now.fine-nowNoise)/(p.usual.fine-usualNoise)/gain)
		}
	}
	if c.landmarks > 0 {
		c.lost /= float32(c.landmarks)
		c.wiped /= float32(c.landmarks)
	}
	c.sharpness = quantile(sharpness, 0.5, 1)
	c.contrast = quantile(contrast, 0.5, 1)
	return c
}

// noiseFloors estimates the fine energy of sensor noise in both views, from their plainest blocks.
func noiseFloors(pairs []pair) (usual, now float32) {
	usualFine := make([]float32, 0, maxBlocks)
	nowFine := make([]float32, 0, maxBlocks)
	for _, p := range pairs {
		usualFine = append(usualFine, p.usual.fine)
		nowFine = append(nowFine, p.now.fine)
	}
	return quantile(usualFine, 0.1, 0), quantile(nowFine, 0.1, 0)
}

// quantile sorts the values, and returns the one at some share of the way along, or a default if there are none.
func quantile(values []float32, share, ifEmpty float32) float32 {
	if len(values) == 0 {
		return ifEmpty
	}
	slices.Sort(values)
	return values[int(share*float32(len(values)))]
}
