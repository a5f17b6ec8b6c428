package xclip_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"tubelet/infer/kernel"
	"tubelet/infer/xclip"
	"tubelet/internal/testclip"
)

// denseMultiplyAdds counts the int8 layers of eight 7x7 frames: the patch embedding; in each layer
// 50 tokens through 12 square matrices and a message through 8; and the patch projection.
const denseMultiplyAdds = 8 * (49*3072*768 + 12*(50*12+8)*768*768 + 49*768*512)

// BenchmarkDenseClip runs the published network on one clip in int8, on all cores, as the peers
// are timed. %peak compares it with the same arithmetic on registers alone.
func BenchmarkDenseClip(b *testing.B) {
	cores := runtime.GOMAXPROCS(0)
	for _, level := range kernel.Levels()[1:] {
		b.Run(fmt.Sprint(level), func(b *testing.B) {
			m, _ := load(b, level, cores, xclip.Settings{Stock: true})
			frames, v := testclip.Draw(0, 224, 8), m.NewView()
			logits(m, v, frames)
			var times, shares []float64
			for b.Loop() {
				start := time.Now()
				logits(m, v, frames)
				took := time.Since(start).Seconds()
				b.StopTimer()
				times, shares = append(times, took), append(shares, denseMultiplyAdds/took/peak(level, cores))
				b.StartTimer()
			}
			b.ReportMetric(1000*median(times), "median-ms")
			b.ReportMetric(100*median(shares), "%peak")
		})
	}
}

// peak is the multiply-adds a second of all cores together.
func peak(level kernel.Level, cores int) float64 {
	rates := make(chan float64)
	for range cores {
		go func() {
			start := time.Now()
			rates <- float64(level.Peak(1<<21)) / time.Since(start).Seconds()
		}()
	}
	var sum float64
	for range cores {
		sum += <-rates
	}
	return sum
}

func median(x []float64) float64 { return slices.Sorted(slices.Values(x))[len(x)/2] }
