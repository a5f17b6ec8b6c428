package kernel

import "math"

// Length is a row's Euclidean norm.
func Length(v []float32) float32 { return float32(math.Sqrt(float64(Best().Dot(v, v)))) }

// Unit returns a row scaled to length one. Zeros stay zeros.
func Unit(v []float32) []float32 {
	scaled := make([]float32, len(v))
	Best().AddScaled(scaled, v, 1/max(Length(v), 1e-20))
	return scaled
}

// Mean returns the mean of some rows.
func Mean(rows [][]float32) []float32 {
	mean := make([]float32, len(rows[0]))
	for _, row := range rows {
		Best().AddScaled(mean, row, 1/float32(len(rows)))
	}
	return mean
}

// Difference returns a - b.
func Difference(a, b []float32) []float32 {
	d := append([]float32(nil), a...)
	Best().AddScaled(d, b, -1)
	return d
}

// Probabilities returns the softmax of any number of logits.
func Probabilities(logits []float32) []float32 {
	p := append(make([]float32, 0, Pad(len(logits))), logits...)
	Best().Softmax(p, 1)
	return p
}
