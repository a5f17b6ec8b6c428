package kernel

import "math"

// Length is a row's Euclidean norm.
func Length(v []float32) float32 { return float32(math.Sqrt(float64(Active().Dot(v, v)))) }

// Normalize returns a row scaled to length one. Zeros stay zeros.
func Normalize(v []float32) []float32 {
	scaled := make([]float32, len(v))
	Active().AddScaled(scaled, v, 1/max(Length(v), 1e-20))
	return scaled
}

// Mean returns the mean of some rows.
func Mean(rows [][]float32) []float32 {
	mean := make([]float32, len(rows[0]))
	for _, row := range rows {
		Active().AddScaled(mean, row, 1/float32(len(rows)))
	}
	return mean
}

// Difference returns a - b.
func Difference(a, b []float32) []float32 {
	d := append([]float32(nil), a...)
	Active().AddScaled(d, b, -1)
	return d
}

// Softmax returns the softmax of any number of logits.
func Softmax(logits []float32) []float32 {
	p := append(make([]float32, 0, Pad(len(logits))), logits...)
	Active().Softmax(p, 1)
	return p
}
