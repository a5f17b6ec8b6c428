package nn

import (
	"math"
	"math/rand/v2"
	"slices"

	"tubelet/infer/kernel"
)

// Parameter is a matrix that is learned.
type Parameter struct {
	Name       string
	Rows, Cols int
	Values     []float32
	// Gradient is added to by Tape.Backward.
	Gradient []float32
	// Weights is true of a linear layer's matrix, which is the only kind that decays.
	Weights bool
	// LRScale, if set, multiplies its learning rate.
	LRScale float32
}

func (p *Parameter) matrix(data []float32) kernel.Matrix {
	return kernel.Matrix{Data: data, Rows: p.Rows, Cols: p.Cols, Stride: p.Cols}
}

// Parameters makes float32 layers that can be trained. A pass of its backend runs them, and a Tape
// also gives their gradients.
type Parameters struct {
	// All is in the order of making. Call Sync after changing values.
	All []*Parameter

	cpu     *CPU
	random  *rand.Rand
	linears map[Linear][2]*Parameter // the weights, outputs first, and the bias
	tables  map[Tensor]*Parameter
}

// NewParameters returns an empty set, whose first values will follow from the seed.
func NewParameters(cpu *CPU, seed uint64) *Parameters {
	return &Parameters{cpu: cpu, random: rand.New(rand.NewPCG(seed, 0)), linears: map[Linear][2]*Parameter{}, tables: map[Tensor]*Parameter{}}
}

func (s *Parameters) add(name string, rows, cols int, mean, deviation float64) *Parameter {
	p := &Parameter{Name: name, Rows: rows, Cols: cols, Values: make([]float32, rows*cols)}
	for i := range p.Values {
		p.Values[i] = float32(mean + deviation*s.random.NormFloat64())
	}
	s.All = append(s.All, p)
	return p
}

// Linear makes a layer that at first multiplies the size of its input by about gain.
func (s *Parameters) Linear(name string, in, out int, gain float64) Linear {
	l, weights := s.cpu.NewLinear(in, out, Float32), s.add(name+".weight", out, in, 0, gain/math.Sqrt(float64(in)))
	weights.Weights = true
	s.linears[l] = [2]*Parameter{weights, s.add(name+".bias", 1, out, 0, 0)}
	s.sync(l)
	return l
}

// Table makes rows that are learned as they stand, such as positions.
func (s *Parameters) Table(name string, rows, cols int, mean, deviation float64) Tensor {
	p := s.add(name, rows, cols, mean, deviation)
	t := s.cpu.NewConstant(rows, cols, p.Values)
	s.tables[t] = p
	return t
}

// Norm makes a layer norm.
func (s *Parameters) Norm(name string, width int) *Norm {
	return &Norm{s.Table(name+".weight", 1, width, 1, 0), s.Table(name+".bias", 1, width, 0, 0), 1e-5}
}

// Replica returns a set with the same layers and values but gradients of its own, for another goroutine's tapes.
func (s *Parameters) Replica() *Parameters {
	r, twins := NewParameters(s.cpu, 0), map[*Parameter]*Parameter{}
	for _, p := range s.All {
		twins[p] = &Parameter{Name: p.Name, Rows: p.Rows, Cols: p.Cols, Values: p.Values}
		r.All = append(r.All, twins[p])
	}
	for l, p := range s.linears {
		r.linears[l] = [2]*Parameter{twins[p[0]], twins[p[1]]}
	}
	for t, p := range s.tables {
		r.tables[t] = twins[p]
	}
	return r
}

// Gather moves a replica's gradients to the set's own.
func (s *Parameters) Gather(replica *Parameters) {
	for i, p := range replica.All {
		sum := s.All[i].Gradient[:len(p.Gradient)]
		for j, g := range p.Gradient {
			sum[j] += g
		}
		clear(p.Gradient)
	}
}

// ClipGradNorm scales the gradients, taken as one vector, to at most some length. It returns the length that they had.
func (s *Parameters) ClipGradNorm(longest float64) (length float64) {
	for _, p := range s.All {
		var sum float32
		for _, g := range p.Gradient {
			sum += g * g
		}
		length += float64(sum)
	}
	length = math.Sqrt(length)
	for i := 0; length > longest && i < len(s.All); i++ {
		gradient, scale := s.All[i].Gradient, float32(longest/length)
		for j := range gradient {
			gradient[j] *= scale
		}
	}
	return length
}

// Sync brings the layers up to date with the values.
func (s *Parameters) Sync() {
	for l := range s.linears {
		s.sync(l)
	}
}

func (s *Parameters) sync(l Linear) {
	weights, bias, output := s.linears[l][0], s.linears[l][1], 0
	for row := range slices.Chunk(weights.Values, weights.Cols) {
		l.Set(output, row, bias.Values[output])
		output++
	}
}
