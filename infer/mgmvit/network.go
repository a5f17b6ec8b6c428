package mgmvit

import (
	"fmt"
	"math"
	"math/rand/v2"

	"tubelet/infer/kernel"
	"tubelet/infer/nn"
)

// Savings says how much work a network leaves out.
type Savings int

const (
	// None computes all that MViTv2 does.
	None Savings = iota
	// Unread leaves out the rows that nothing reads, which does not change the result.
	Unread
	// Granular also runs the design's multi-granularity layers.
	Granular
)

// maker makes layers by name. The numbers say how new ones start.
type maker interface {
	Linear(name string, in, out int, gain float64) nn.Linear
	Table(name string, rows, cols int, mean, deviation float64) nn.Tensor
}

func newNorm(m maker, name string, width int) *nn.Norm {
	return &nn.Norm{Gain: m.Table(name+".weight", 1, width, 1, 0), Bias: m.Table(name+".bias", 1, width, 0, 0), Epsilon: 1e-6}
}

// Network is the forward pass, for the processor or for a tape.
type Network struct {
	Design
	embed, head nn.Linear
	class       nn.Tensor
	prepend     nn.Mix
	blocks      []*block
	norm        *nn.Norm
}

const embedName, headName = "tubelets", "head"

func newNetwork(d Design, m maker, savings Savings) *Network {
	n := &Network{Design: d, embed: m.Linear(embedName, tubeletWidth, d.Width, 1), class: m.Table("class", 1, d.Width, 0, 0.02)}
	for row := range 1 + d.Tubelets() {
		n.prepend.Sum(row)
	}
	g := d.grid()
	for stage, depth := range d.Depths {
		for i := range depth {
			s := shape{in: g, heads: 1 << stage, queryStride: 1, keyStride: 8 >> stage, compact: savings >= Unread}
			if i == 0 && stage > 0 {
				s.queryStride = 2
			}
			s.classOnly = savings >= Unread && stage == 3 && i == depth-1
			s.granular = (stage == 1 || stage == 2) && i > 0 && savings == Granular && d.Sampling != Off
			n.blocks, g = append(n.blocks, newBlock(d, m, fmt.Sprint("blocks.", len(n.blocks)), s)), g.pooled(spatial(s.queryStride))
		}
	}
	n.norm, n.head = newNorm(m, "norm", 8*d.Width), m.Linear(headName, 8*d.Width, kernel.Pad(len(d.Classes)), 0.1)
	return n
}

// Output is what a network makes of a clip.
type Output struct {
	// Logits and Class, the vector that they come from, are one row each.
	Logits, Class nn.Tensor
	// Tokens enter the last block.
	Tokens nn.Tensor
	// Kept has an entry for each multi-granularity block.
	Kept []Kept

	coarse []int // the cells that were not fine in the last of those
}

// Forward takes a source of chance, for the random score and for dropping a share of the class vector.
func (n *Network) Forward(p nn.Pass, clip Clip, random *rand.Rand, dropout float32) (o Output) {
	x := p.Mix(&n.prepend, n.class, p.Linear(n.tubelets(p, clip), n.embed, nn.Fused{}))
	fine := math.MaxInt
	for _, b := range n.blocks {
		p.Release(x)
		o.Tokens = x
		q, k, v := b.project(p, x)
		if b.granular == nil {
			x = b.dense(p, x, q, k, v)
			continue
		}
		fine = b.granular.fine(p, fine)
		x = b.granular.forward(p, x, q, k, v, fine, random.Uint64(), &o)
	}
	o.Class = p.Norm(p.Mix(classRow, x, nil), n.norm)
	o.Logits = p.Linear(drop(p, o.Class, dropout, random), n.head, nn.Fused{})
	return o
}

var classRow = func() (m *nn.Mix) {
	m = new(nn.Mix)
	m.Sum(0)
	return m
}()

// drop is dropout on one row, as a filter with one tap.
func drop(p nn.Pass, x nn.Tensor, share float32, random *rand.Rand) nn.Tensor {
	if share == 0 {
		return x
	}
	_, width := x.Shape()
	var only nn.Windows
	only.Add(0)
	return p.Pool(x, nn.Pooling{Windows: &only, Filter: p.Input(1, width, func(_ int, mask []float32) {
		for i := range mask {
			if mask[i] = 0; random.Float32() >= share {
				mask[i] = 1 / (1 - share)
			}
		}
	})})
}
