package mgmvit

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"tubelet/infer"
	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/internal/testclip"
)

// BenchmarkClip takes the variants in turns, and reports medians, as the machine's speed drifts.
func BenchmarkClip(b *testing.B) {
	w, frames := seededBase(b), testclip.Draw(0, 224, 16)
	for _, precision := range []nn.Precision{nn.Int8, nn.Float32} {
		b.Run(fmt.Sprint("int8=", precision == nn.Int8), func(b *testing.B) {
			var models [3]*Model
			var times [3][]float64
			for savings := range models {
				models[savings] = load(b, w, precision, Savings(savings), runtime.GOMAXPROCS(0))
			}
			for b.Loop() {
				for i, m := range models {
					began := time.Now()
					m.Run([]infer.Job{{View: m.NewView(), Frames: frames}})
					times[i] = append(times[i], 1000*time.Since(began).Seconds())
				}
			}
			for i, name := range []string{"base", "unread", "granular"} {
				slices.Sort(times[i])
				b.ReportMetric(times[i][len(times[i])/2], name+"-ms")
			}
		})
	}
}

func BenchmarkGradient(b *testing.B) {
	d := small()
	d.Frames, d.Side = 16, 64
	l, random := NewLearner(d, nn.NewCPU(kernel.Best(), 1), 1), rand.New(rand.NewPCG(1, 2))
	clip := noise(d, random)
	for b.Loop() {
		tape, _ := record(l, clip)
		tape.Backward()
		tape.End()
	}
}
