package temporal

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"tubelet/infer/kernel"
	"tubelet/infer/nn"
)

// backends has one for each level, with one thread for a pass. The networks are small, and many run at once.
var backends = func() map[kernel.Level]*nn.CPU {
	all := map[kernel.Level]*nn.CPU{}
	for _, level := range kernel.Levels() {
		all[level] = nn.NewCPU(level, 1)
	}
	return all
}()

func cpu() *nn.CPU { return backends[kernel.Active()] }

// Learner is an architecture with values for its parameters. Once trained, it is safe for concurrent use.
type Learner struct {
	*Architecture
	// Parameters include each part's centre and gain, which are measured rather than learned.
	Parameters *nn.Parameters

	classes        int
	network        Network
	centres, gains [][]float32
}

// NewLearner returns an untrained learner, for features shaped like the given ones.
func NewLearner(a *Architecture, like Features, classes int) *Learner {
	l := &Learner{Architecture: a, Parameters: nn.NewParameters(cpu(), 1), classes: classes}
	constant := func(name string, cols int, value float64) []float32 {
		l.Parameters.Table(name, 1, cols, value, 0)
		return l.Parameters.All[len(l.Parameters.All)-1].Values
	}
	var shapes []Shape
	for i, part := range like {
		shapes = append(shapes, Shape{len(part), len(part[0])})
		l.centres, l.gains = append(l.centres, constant(fmt.Sprint("centre", i), len(part[0]), 0)), append(l.gains, constant(fmt.Sprint("gain", i), 1, 1))
	}
	l.network = a.Build(l.Parameters, shapes, kernel.Pad(classes))
	return l
}

func (l *Learner) forward(p nn.Pass, batch []Features) nn.Tensor {
	var parts []nn.Tensor
	for i, centre := range l.centres {
		n, gain := len(batch[0][i]), l.gains[i][0]
		parts = append(parts, p.Input(len(batch)*n, len(centre), func(row int, dst []float32) {
			clear(dst)
			kernel.Active().AddScaled(dst, batch[row/n][i][row%n], gain)
			kernel.Active().AddScaled(dst, centre, -gain)
		}))
	}
	return l.network(p, parts)
}

// Predict returns the probability of each class.
func (l *Learner) Predict(f Features) []float32 {
	p := cpu().Begin()
	defer p.End()
	logits, mean := l.forward(p, []Features{f}), make([]float32, l.classes)
	for row := range rows(logits) {
		for class, probability := range kernel.Softmax(p.Read(logits, row)[:l.classes]) {
			mean[class] += probability / float32(rows(logits))
		}
	}
	return mean
}

// Example is a clip to learn from, which is drawn in proportion to its weight.
type Example struct {
	Features
	Class  int
	Weight float64
}

// Train fits the learner to examples. The same examples give the same result.
func (l *Learner) Train(ctx context.Context, examples []Example) error {
	l.measure(examples)
	var total float64
	var cumulative []float64
	for _, e := range examples {
		total += e.Weight
		cumulative = append(cumulative, total)
	}
	random, optimiser := rand.New(rand.NewPCG(1, 2)), nn.AdamW{Decay: l.Decay, Epsilon: l.Epsilon}
	batch := make([]Example, l.Batch)
	for step := 0; step < l.Steps && ctx.Err() == nil; step++ {
		for i := range batch { // one from each equal share of the weight, so that batches are alike
			at, _ := slices.BinarySearch(cumulative, total*(float64(i)+random.Float64())/float64(l.Batch))
			batch[i] = examples[min(at, len(examples)-1)]
		}
		l.Backward(batch)
		optimiser.Step(l.Parameters, l.Rate*nn.WarmCosine((float64(step)+0.5)/float64(l.Steps), 0.1))
	}
	return ctx.Err()
}

// Backward returns a batch's mean cross-entropy, and adds its gradient to the parameters'.
func (l *Learner) Backward(batch []Example) (loss float64) {
	features := make([]Features, len(batch))
	for i, e := range batch {
		features[i] = e.Features
	}
	tape := l.Parameters.Record()
	defer tape.End()
	logits := l.forward(tape, features)
	n := rows(logits)
	for row := range n {
		loss += tape.CrossEntropy(logits, row, nn.Smoothed(batch[row*len(batch)/n].Class, l.classes, l.Smoothing), n)
	}
	tape.Backward()
	return loss
}

// measure sets each part's centre and gain.
func (l *Learner) measure(examples []Example) {
	var total float64
	for _, e := range examples {
		total += e.Weight
	}
	for i, centre := range l.centres {
		var square float64
		for _, e := range examples {
			share := e.Weight / total / float64(len(e.Features[i]))
			for _, row := range e.Features[i] {
				kernel.Active().AddScaled(centre, row, float32(share))
				square += share * float64(kernel.Active().Dot(row, row))
			}
		}
		variance := square - float64(kernel.Active().Dot(centre, centre))
		l.gains[i][0] = l.Lengths[i] / float32(math.Sqrt(max(variance, 1e-4*square, 1e-8)))
	}
}
