package mgmvit

import (
	"slices"

	"tubelet/infer/granularity"
	"tubelet/infer/nn"
)

// granular runs a block on fewer rows, and keeps the grid. It decides cell by cell, as keys are what
// is scored.
type granular struct {
	granularity.Hybrid
	block   *block
	cells   [][]int   // the rows of each key's tokens
	samples int       // K
	r       nn.Tensor // nil unless learned
	fuseAll bool
}

// rName ends the name of each R.
const rName = ".r"

func newGranular(d Design, m maker, name string, b *block, queries, keys grid) *granular {
	g := &granular{Hybrid: d.hybrid(), block: b, samples: keys.size()/2 + 1, fuseAll: d.Fuse == "all"}
	stride := spatial(queries[1] / keys[1])
	for key := range keys.size() {
		corner, rows := keys.at(key), make([]int, stride.size())
		for i := range rows {
			at := stride.at(i)
			rows[i] = queries.row(corner[0], corner[1]*stride[1]+at[1], corner[2]*stride[2]+at[2])
		}
		g.cells = append(g.cells, rows)
	}
	if d.Learned && d.Units > 0 {
		g.r = m.Table(name+rName, 1, g.samples, 0, 0)
	}
	return g
}

// Kept counts a block's tokens: all, those whose attention was computed, and those that stayed fine.
type Kept struct{ Tokens, Sampled, Fine int }

// fine is how many cells may stay fine, given how many could in the block before.
func (g *granular) fine(p nn.Pass, before int) int {
	switch {
	case g.Units == 0:
		return g.samples
	case g.fuseAll:
		return 0
	case g.r == nil:
		return g.samples / 2
	}
	return granularity.Kept(p.Read(g.r, 0), before)
}

// attend computes the rows of the class token and of some cells. It scores all cells by those.
func (g *granular) attend(p nn.Pass, q, k, v nn.Tensor, cells []int, score granularity.Score, seed uint64) (nn.Tensor, []float32) {
	var rows nn.Mix
	rows.Sum(0)
	places, watch := []int{-1}, nn.Watch{Own: []int{0}}
	for _, cell := range cells {
		for _, row := range g.cells[cell] {
			rows.Sum(row)
			places, watch.Own = append(places, row-1), append(watch.Own, 1+cell)
		}
	}
	attended := g.block.attend(p, p.Mix(&rows, q, nil), k, v, places, &watch)
	return attended, score.Significance(&watch, g.block.heads, g.block.slots[1:], seed)
}

// sample returns the K' cells whose attention is worth computing (Eq. 12 and 14).
func (g *granular) sample(p nn.Pass, q, k, v nn.Tensor, seed uint64) (cells []int) {
	var voters []int
	if g.Score == granularity.SelfAttention {
		voters = nn.Sequence(0, len(g.cells)).Keys
	}
	_, scores := g.attend(p, q, k, v, voters, g.Score, seed)
	chosen, _ := g.Sampling.Sample(scores, g.samples)
	for cell, is := range chosen {
		if is {
			cells = append(cells, cell)
		}
	}
	return cells
}

func (g *granular) forward(p nn.Pass, x, q, k, v nn.Tensor, fine int, seed uint64, o *Output) nn.Tensor {
	sampled := g.sample(p, q, k, v, seed)
	attended, scores := g.attend(p, q, k, v, sampled, granularity.SelfAttention, 0) // Eq. 15 and 13

	s := newSequence(g, sampled)
	var rest []int
	for _, cell := range granularity.Ranked(scores) {
		if s.place(cell) && s.rank[cell] < fine {
			s.addFine(cell)
		} else {
			rest = append(rest, cell)
		}
	}
	if slices.Sort(rest); g.Units > 0 {
		for _, u := range g.Fuse(rest, scores, func(cell int) []float32 { return p.Read(k, 1+cell) }) { // Eq. 16 and 17
			s.addUnit(u)
		}
	}
	skip := p.Mix(&s.skip, x, nil)
	y := g.block.finish(p, p.Mix(&s.attended, q, attended), skip)
	size := len(g.cells[0])
	o.Kept, o.coarse = append(o.Kept, Kept{size * len(g.cells), size * len(sampled), size * (len(g.cells) - len(rest))}), rest
	return s.spread(p, x, skip, y)
}
