package train

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"golang.org/x/sync/errgroup"

	"tubelet/infer/mgmvit"
	"tubelet/infer/nn"
)

const (
	// A clip's tape takes about tapeBytes for each value of its first stage, and all together may take tapeMemory.
	tapeBytes, tapeMemory = 1500, 8 << 30
	// longest is the length that a gradient is cut to.
	longest = 1
)

var errDiverged = errors.New("the loss is no longer a number; train again with a lower --rate")

type trainer struct {
	Job
	*mgmvit.Learner
	workers              []*nn.Parameters // the learner's own, and replicas
	optimiser            nn.AdamW
	training, validation []*footage
	steps                int
	progress

	epoch int
	order []int // of the videos in that epoch
}

func (j Job) newTrainer() (*trainer, error) {
	t := &trainer{Job: j, Learner: mgmvit.NewLearner(j.Design, j.CPU, j.Recipe.Seed), optimiser: nn.AdamW{Decay: decay, Epsilon: 1e-8}}
	t.workers = []*nn.Parameters{t.Parameters}
	for len(t.workers) < min(j.Threads, j.Recipe.Batch, tapeMemory/(tapeBytes*j.Design.Tubelets()*j.Design.Width)) {
		t.workers = append(t.workers, t.Replica())
	}
	if j.Recipe.Motion {
		t.FavourMotion(j.Recipe.Seed)
	}
	if j.From != nil {
		if err := t.Resume(*j.From); err != nil {
			return nil, errors.New("--from does not fit this design, as " + err.Error())
		}
	}
	return t, t.restore()
}

// each shares n pieces of work among the workers, always in the same way.
func (t *trainer) each(n int, work func(i int, worker *nn.Parameters) error) error {
	var g errgroup.Group
	for w, worker := range t.workers {
		g.Go(func() (err error) {
			for i := w; i < n && err == nil; i += len(t.workers) {
				err = work(i, worker)
			}
			return err
		})
	}
	return g.Wait()
}

// draw returns the video of the n-th clip.
func (t *trainer) draw(n int) *footage {
	if epoch := n / len(t.training); t.order == nil || epoch != t.epoch {
		t.epoch, t.order = epoch, rand.New(rand.NewPCG(^t.Recipe.Seed, uint64(epoch))).Perm(len(t.training))
	}
	return t.training[t.order[n%len(t.training)]]
}

// step learns from one batch. All its chance follows from its number, so a resumed run takes the same steps.
func (t *trainer) step(ctx context.Context) error {
	r, d := t.Recipe, t.Design
	videos, randoms, batch := make([]*footage, r.Batch), make([]*rand.Rand, r.Batch), make([]example, r.Batch)
	for i := range batch {
		n := t.optimiser.Steps*r.Batch + i
		videos[i], randoms[i] = t.draw(n), rand.New(rand.NewPCG(r.Seed, uint64(n)<<8))
	}
	err := t.each(r.Batch, func(i int, _ *nn.Parameters) error {
		v, random := videos[i], randoms[i]
		frames, err := v.clip(ctx, d, v.Spans[random.IntN(len(v.Spans))], random.Float64(), logUniform(random, 0.85, 1.18))
		if err == nil {
			batch[i] = example{r.vary(random, frames, d.Side), nn.Smoothed(v.class, len(d.Classes), smoothing)}
		}
		return err
	})
	if err != nil {
		return err
	}
	losses, kept := make([]float64, r.Batch), make([][]mgmvit.Kept, r.Batch)
	_ = t.each(r.Batch, func(i int, worker *nn.Parameters) error {
		e, tape := r.mix(randoms[i], batch[i], batch[r.Batch-1-i], d.Side), worker.Record()
		defer tape.End()
		o := t.Forward(tape, mgmvit.Pixels(e.clip), randoms[i], r.Dropout)
		losses[i], kept[i] = float64(r.Batch)*tape.CrossEntropy(o.Logits, 0, e.want, r.Batch), o.Kept
		tape.Backward()
		return nil
	})
	for i, loss := range losses {
		t.add(loss, kept[i])
	}
	return t.update()
}

func (t *trainer) update() error {
	for _, replica := range t.workers[1:] {
		t.Gather(replica)
	}
	for _, r := range t.R {
		for i := range r.Gradient {
			r.Gradient[i] += t.Recipe.Penalty / float32(len(t.R)*len(r.Gradient))
		}
	}
	if length := t.ClipGradNorm(longest); math.IsNaN(length) || math.IsInf(length, 0) {
		return errDiverged
	}
	t.optimiser.Step(t.Parameters, t.Recipe.Rate*nn.WarmCosine((float64(t.optimiser.Steps)+0.5)/float64(t.steps), warmUp))
	for _, r := range t.R {
		for i, v := range r.Values {
			r.Values[i] = min(max(v, 0), 1)
		}
	}
	return nil
}
