package mgmvit

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"tubelet/infer"
	"tubelet/infer/kernel"
	"tubelet/infer/nn"
	"tubelet/internal/testclip"
)

func BenchmarkClip(b *testing.B) {
	w := seededBase(b)
	for _, precision := range []nn.Precision{nn.Int8, nn.Float32} {
		for savings, name := range []string{"base", "unread", "granular"} {
			b.Run(fmt.Sprintf("%s/int8=%t", name, precision == nn.Int8), func(b *testing.B) {
				m := load(b, w, precision, Savings(savings), runtime.GOMAXPROCS(0))
				job := []infer.Job{{View: m.NewView(), Frames: testclip.Draw(0, 224, 16)}}
				first := m.Run(job)[0]
				for b.Loop() {
					m.Run(job)
				}
				b.ReportMetric(float64(first.MultiplyAdds)/1e9, "GMAC")
			})
		}
	}
}

func BenchmarkGradient(b *testing.B) {
	d := small()
	d.Frames, d.Side = 16, 64
	l, random := NewLearner(d, nn.NewCPU(kernel.Best(), 1), 1), rand.New(rand.NewPCG(1, 2))
	clip := noise(d, random)
	for b.Loop() {
		backward(l, clip)
	}
}
