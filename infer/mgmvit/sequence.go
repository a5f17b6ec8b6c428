package mgmvit

import (
	"slices"

	"tubelet/infer/granularity"
	"tubelet/infer/nn"
)

// sequence is the short sequence that the hybrid layer makes of a grid: the class token, the fine
// tokens and the coarse units.
type sequence struct {
	cells [][]int
	// attended mixes the pooled queries, and after them the sampled rows of attention. skip mixes the block's input.
	attended, skip nn.Mix
	first          []int // for each cell, its first row of attention, or 0 if it was not sampled
	rank           []int // for each sampled cell, its place in R
	placed         int
	rowOf          []int // for each row of the grid, the row that stands for it, or -1
}

func newSequence(g *granular, sampled []int) *sequence {
	size := len(g.cells[0])
	rows := 1 + size*len(g.cells)
	s := &sequence{cells: g.cells, first: make([]int, len(g.cells)), rank: make([]int, len(g.cells)), rowOf: slices.Repeat([]int{-1}, rows)}
	for i, cell := range sampled {
		s.first[cell] = rows + 1 + size*i
	}
	s.attended.Gains, s.rowOf[0] = g.r, 0
	s.attended.Sum(rows)
	s.skip.Sum(0)
	return s
}

// place gives a cell the next rank, if it was sampled.
func (s *sequence) place(cell int) bool {
	if s.first[cell] == 0 {
		return false
	}
	s.rank[cell], s.placed = s.placed, s.placed+1
	return true
}

func (s *sequence) addFine(cell int) {
	for i, row := range s.cells[cell] {
		s.rowOf[row] = s.skip.Rows()
		s.skip.Sum(row)
		s.attended.Term(row, 1)
		s.attended.Gained(s.first[cell]+i, 1, s.rank[cell])
		s.attended.Close()
	}
}

// addUnit takes the unit's attention from those of its members that were sampled.
func (s *sequence) addUnit(u granularity.Unit) {
	var sampled float32
	for m, cell := range u.Members {
		if s.first[cell] > 0 {
			sampled += u.Weights[m]
		}
	}
	for m, cell := range u.Members {
		weight := u.Weights[m] / float32(len(s.cells[cell]))
		for i, row := range s.cells[cell] {
			s.rowOf[row] = s.skip.Rows()
			s.skip.Term(row, weight)
			if s.attended.Term(row, weight); s.first[cell] > 0 {
				s.attended.Gained(s.first[cell]+i, weight/sampled, s.rank[cell])
			}
		}
	}
	s.skip.Close()
	s.attended.Close()
}

// spread adds to each token of the grid the change in the row that stands for it.
func (s *sequence) spread(p nn.Pass, x, before, after nn.Tensor) nn.Tensor {
	var change, sum nn.Mix
	for row := range s.skip.Rows() {
		change.Term(row, 1)
		change.Term(s.skip.Rows()+row, -1)
		change.Close()
	}
	for row, short := range s.rowOf {
		if sum.Term(row, 1); short >= 0 {
			sum.Term(len(s.rowOf)+short, 1)
		}
		sum.Close()
	}
	return p.Mix(&sum, x, p.Mix(&change, after, before))
}
