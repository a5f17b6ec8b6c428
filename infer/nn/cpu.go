package nn

import (
	"slices"
	"sync"
	"sync/atomic"

	"tubelet/infer/kernel"
)

// CPU is the backend for the processor.
type CPU struct {
	level   kernel.Level
	threads int
	running atomic.Int32 // passes, which share the threads

	mu   sync.Mutex
	slab slab
	idle []*pass
}

// NewCPU returns a backend that uses up to the given number of cores.
func NewCPU(level kernel.Level, threads int) *CPU { return &CPU{level: level, threads: threads} }

// NewConstant implements Backend. It keeps values.
func (*CPU) NewConstant(rows, cols int, values []float32) Tensor {
	return &matrix{Matrix: kernel.Matrix{Data: values, Rows: rows, Cols: cols, Stride: cols}}
}

// Begin implements Backend.
func (c *CPU) Begin() Pass {
	c.running.Add(1)
	c.mu.Lock()
	defer c.mu.Unlock()
	if last := len(c.idle) - 1; last >= 0 {
		p := c.idle[last]
		c.idle = c.idle[:last]
		return p
	}
	return &pass{CPU: c, team: newTeam(c.threads), scratch: make([]scratch, c.threads)}
}

type matrix struct {
	kernel.Matrix
	buffer []float32 // the memory that it owns, if any
}

func (m *matrix) Shape() (rows, cols int) { return m.Rows, m.Cols }

func matrixOf(t Tensor) kernel.Matrix { return t.(*matrix).Matrix }

// pass owns the memory of its tensors and the arguments of its operations, and is used again,
// so that operations allocate nothing once it has seen its largest batch.
type pass struct {
	*CPU
	team         *team
	scratch      []scratch // one for each thread
	live, free   []*matrix
	multiplyAdds int

	input     inputJob
	mix       mixJob
	prepare   prepareJob
	product   productJob
	attention attentionJob
	pool      poolJob
}

type scratch struct {
	row, queries, weights []float32
	cache                 kvCache
}

// resize returns a slice of length n, whose old content may be lost.
func resize[T uint8 | float32 | kernel.Affine](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/4)
	}
	return s[:n]
}

// take returns the free matrix whose memory fits n elements best, or else the largest, regrown.
func (p *pass) take(n int) *matrix {
	if len(p.free) == 0 {
		p.free = append(p.free, new(matrix))
	}
	best := 0
	for i, m := range p.free {
		have, size := cap(p.free[best].buffer), cap(m.buffer)
		if have < n && size > have || size >= n && size < have {
			best = i
		}
	}
	m := p.free[best]
	if cap(m.buffer) > 4*n { // left for a tensor of its own size, which would otherwise need another
		m = new(matrix)
	} else {
		p.free = slices.Delete(p.free, best, best+1)
	}
	if cap(m.buffer) < n && 4*n > hugePage {
		m.buffer = onHugePages[float32](n)
	}
	m.buffer = resize(m.buffer, n)
	p.live = append(p.live, m)
	return m
}

func (p *pass) newMatrix(rows, cols int) *matrix {
	stride := cols + 16 // an odd number of cache lines, so that a column spreads over the cache's sets
	m := p.take(rows * stride)
	m.Matrix = kernel.Matrix{Data: m.buffer, Rows: rows, Cols: cols, Stride: stride}
	return m
}

func (p *pass) Columns(x Tensor, first, cols int) Tensor {
	m, whole := p.take(0), matrixOf(x)
	m.Matrix = whole.Part(0, whole.Rows, first, cols)
	return m
}

func (*pass) Read(x Tensor, row int) []float32 { return matrixOf(x).Row(row) }

func (p *pass) MultiplyAdds() int { return p.multiplyAdds }

func (p *pass) Release(keep ...Tensor) {
	p.live = slices.DeleteFunc(p.live, func(m *matrix) bool {
		if slices.Contains(keep, Tensor(m)) {
			return false
		}
		m.Data = nil
		p.free = append(p.free, m)
		return true
	})
}

func (p *pass) End() {
	p.Release()
	p.multiplyAdds = 0
	p.running.Add(-1)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, p)
}

// share is the pass's number of threads, as the cores are shared evenly with other passes.
func (p *pass) share() int { return p.threads / int(p.running.Load()) }

func (p *pass) run(j job, tasks, grain int) { p.team.run(j, tasks, grain, p.share()) }
