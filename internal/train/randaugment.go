package train

import (
	"math"
	"math/rand/v2"
	"slices"
)

// randAugment (Cubuk et al. 2020) draws four operations, and applies each with a chance of a half.
func randAugment(r *rand.Rand, pix []byte, side int, magnitude float64) []byte {
	for range 4 {
		strength := min(max(magnitude+r.NormFloat64()/2, 0), 10) / 10
		if operation, sign := operations[r.IntN(len(operations))], float64(2*r.IntN(2)-1); r.IntN(2) == 0 {
			pix = operation(pix, side, sign*strength)
		}
	}
	return pix
}

// An operation takes square frames, which it may change, and a strength from -1 to 1.
type operation func(pix []byte, side int, s float64) []byte

var operations = []operation{
	byHistogram(stretch), byHistogram(equalise),
	byLevel(func(v, _ float64) float64 { return 255 - v }),                                                      // invert
	byLevel(func(v, s float64) float64 { return v - math.Mod(v, math.Exp2(4+math.Floor(3.99*math.Abs(s)))/8) }), // posterise
	byLevel(func(v, s float64) float64 { return v + (255-2*v)*min(math.Floor(v/(256-255*math.Abs(s))), 1) }),    // solarise
	byLevel(func(v, s float64) float64 { return v + 110*math.Abs(s)*math.Floor((255-v)/128) }),                  // lighten the dark half
	byLevel(func(v, s float64) float64 { return v * (1 + 0.9*s) }),                                              // brightness
	byLevel(func(v, s float64) float64 { return 115 + (v-115)*(1+0.9*s) }),                                      // contrast
	awayFrom(func(pix []byte, i, _ int) int {
		i -= i % 3
		return (77*int(pix[i]) + 150*int(pix[i+1]) + 29*int(pix[i+2])) >> 8
	}), // colour
	awayFrom(blurred), // sharpness
	warp(func(x, y, s float64) (float64, float64) { // rotate
		sin, cos := math.Sincos(s * math.Pi / 6)
		return cos*x - sin*y, sin*x + cos*y
	}),
	warp(func(x, y, s float64) (float64, float64) { return x + 0.3*s*y, y }),
	warp(func(x, y, s float64) (float64, float64) { return x, y + 0.3*s*x }),
	warp(func(x, y, s float64) (float64, float64) { return x + 0.45*s, y }),
	warp(func(x, y, s float64) (float64, float64) { return x, y + 0.45*s }),
}

func relevel(pix []byte, level func(v float64) float64) []byte {
	var table [256]byte
	for v := range table {
		table[v] = byte(min(max(level(float64(v))+0.5, 0), 255))
	}
	for i, v := range pix {
		pix[i] = table[v]
	}
	return pix
}

func byLevel(level func(v, s float64) float64) operation {
	return func(pix []byte, _ int, s float64) []byte {
		return relevel(pix, func(v float64) float64 { return level(v, s) })
	}
}

// byHistogram gives level the share of all values that are at most each.
func byHistogram(level func(v float64, shares []float64) float64) operation {
	return func(pix []byte, _ int, _ float64) []byte {
		var counts [256]int
		for _, v := range pix {
			counts[v]++
		}
		shares, total := make([]float64, len(counts)), 0
		for v, n := range counts {
			total += n
			shares[v] = float64(total) / float64(len(pix))
		}
		return relevel(pix, func(v float64) float64 { return level(v, shares) })
	}
}

func stretch(v float64, shares []float64) float64 {
	low, high := slices.IndexFunc(shares, func(s float64) bool { return s > 0 }), slices.Index(shares, 1)
	return 255 * (v - float64(low)) / float64(max(high-low, 1))
}

func equalise(v float64, shares []float64) float64 { return 255 * shares[int(v)] }

// awayFrom moves each value from, or to, that of a duller picture.
func awayFrom(dull func(pix []byte, i, side int) int) operation {
	return func(pix []byte, side int, s float64) []byte {
		out, gain := make([]byte, len(pix)), int(256*0.9*s)
		for i, v := range pix {
			out[i] = byte(min(max(int(v)+(int(v)-dull(pix, i, side))*gain/256, 0), 255))
		}
		return out
	}
}

func blurred(pix []byte, i, side int) int {
	if line := 3 * side; i >= line && i+line < len(pix) {
		return (2*int(pix[i]) + int(pix[i-3]) + int(pix[i+3]) + int(pix[i-line]) + int(pix[i+line])) / 6
	}
	return int(pix[i])
}

// warp takes each pixel from where source says, in sides from the centre. The edge repeats beyond the picture.
func warp(source func(x, y, s float64) (float64, float64)) operation {
	return func(pix []byte, side int, s float64) []byte {
		out, n, frame := make([]byte, len(pix)), float64(side-1), 3*side*side
		for p := range side * side {
			x, y := source(float64(p%side)/n-0.5, float64(p/side)/n-0.5, s)
			x, y = min(max((x+0.5)*n, 0), n-1e-3), min(max((y+0.5)*n, 0), n-1e-3)
			corner, right, down := 3*(int(y)*side+int(x)), int(256*(x-math.Floor(x))), int(256*(y-math.Floor(y)))
			for first := 0; first < len(pix); first += frame {
				for c := range 3 {
					top, bottom := pix[first+corner+c:], pix[first+corner+c+3*side:]
					above, below := int(top[0])*(256-right)+int(top[3])*right, int(bottom[0])*(256-right)+int(bottom[3])*right
					out[first+3*p+c] = byte((above*(256-down) + below*down + 1<<15) >> 16)
				}
			}
		}
		return out
	}
}
