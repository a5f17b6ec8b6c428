package mgmvit

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"

	"tubelet/clipper"
	"tubelet/infer"
	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/video"
)

// Model implements infer.Model. Its logits are those of its Classes.
type Model struct {
	*Network
	backend  nn.Backend
	identity string
}

// Load makes a model from its weights.
func (w Weights) Load(b nn.Backend, precision nn.Precision, savings Savings) (*Model, error) {
	maker := &frozen{Stored: w.Stored, backend: b, precision: precision}
	m := &Model{Network: newNetwork(w.Design, maker, savings), backend: b}
	data, _ := binary.Append(nil, binary.LittleEndian, maker.sample)
	m.identity = fmt.Sprintf("mgmvit-%.8x", sha256.Sum256(data))
	return m, maker.err
}

// frozen makes layers from stored weights. After an error it makes none.
type frozen struct {
	nn.Stored
	backend   nn.Backend
	precision nn.Precision
	sample    []float32 // a little of every linear layer
	err       error
}

func (f *frozen) values(name string, rows, cols int) (values []float32) {
	if f.err == nil {
		values, f.err = f.Values(name, rows, cols)
	}
	return values
}

func (f *frozen) Linear(name string, in, out int, _ float64) nn.Linear {
	weights, bias, precision := f.values(name+".weight", out, in), f.values(name+".bias", 1, out), f.precision
	if f.err != nil {
		return nil
	}
	if name == headName {
		precision = nn.Float32
	}
	l := f.backend.NewLinear(in, out, precision)
	for o := range out {
		l.Set(o, weights[o*in:], bias[o])
	}
	f.sample = append(f.sample, weights[:in]...)
	return l
}

func (f *frozen) Table(name string, rows, cols int, _, _ float64) nn.Tensor {
	return f.backend.NewConstant(rows, cols, f.values(name, rows, cols))
}

// Identity implements infer.Model.
func (m *Model) Identity() string { return m.identity }

// Input implements infer.Model. A picture of any shape is squeezed square, so that all of it is seen.
func (m *Model) Input() infer.Input {
	return infer.Input{Frames: m.Frames, Length: m.Length, Size: clipper.Size{Short: m.Side, Multiple: m.Side, MaxLong: m.Side}, Stateless: true}
}

// VectorWidth is that of the vectors in a reading.
func (m *Model) VectorWidth() int { return 8 * m.Width }

type view struct {
	last []*video.Frame
	work infer.Work
}

func (v *view) Work() infer.Work { return v.work }

// NewView implements infer.Model.
func (*Model) NewView() infer.View { return new(view) }

// Run implements infer.Model. One clip has rows enough to keep the kernels busy, so none are batched.
func (m *Model) Run(jobs []infer.Job) (readings []infer.Reading) {
	for _, job := range jobs {
		v := job.View.(*view)
		for i, f := range job.Frames {
			if !slices.Contains(v.last, f) && !slices.Contains(job.Frames[:i], f) {
				v.work.Frames++
			}
		}
		p := m.backend.Begin()
		line := func(n int, dst []float32) { Normalise(dst, job.Frames[n/m.Side].Pix[n%m.Side*len(dst):][:len(dst)]) }
		o := m.Forward(p, line, rand.New(rand.NewPCG(0, 0)), 0)
		for _, k := range o.Kept {
			v.work.Patches, v.work.Computed = v.work.Patches+k.Tokens, v.work.Computed+k.Fine
		}
		readings, v.last = append(readings, m.read(p, o)), job.Frames
		p.End()
	}
	return readings
}

// read gives each pair of frames its slice of the last grid, and as its vector the clip's plus that slice's mean.
func (m *Model) read(p nn.Pass, o Output) infer.Reading {
	r := infer.Reading{Logits: slices.Clone(p.Read(o.Logits, 0)[:len(m.Classes)]), Vector: kernel.Normalize(p.Read(o.Class, 0)), MultiplyAdds: p.MultiplyAdds()}
	g := m.grid().pooled(spatial(8))
	grain := slices.Repeat([]infer.Grain{infer.Fine}, g.size())
	for _, cell := range o.coarse {
		grain[cell] = infer.Coarse
	}
	for t := range g[0] {
		e := &infer.Encoding{Columns: g[2], Grain: grain[t*g[1]*g[2]:][:g[1]*g[2]]}
		for place := range g[1] * g[2] {
			e.Patches = append(e.Patches, slices.Clone(p.Read(o.Tokens, g.row(t, 0, 0)+place)))
		}
		e.Vector = kernel.Mean([][]float32{r.Vector, kernel.Normalize(kernel.Mean(e.Patches))})
		r.Frames = append(r.Frames, e, e)
	}
	return r
}
