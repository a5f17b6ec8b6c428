package kernel

import "golang.org/x/sys/cpu"

// Best is the fastest level that this processor runs.
func Best() Level {
	switch x := cpu.X86; {
	case x.HasAVX512VNNI && x.HasAVX512DQ && x.HasAVX512BW:
		return AVX512
	case x.HasAVX2 && x.HasFMA:
		return AVX2
	}
	return Go
}

var sets = [...]set{
	Go:     plain,
	AVX2:   {normAVX2, quickGELUAVX2, geluAVX2, tanhGELUAVX2, softmaxAVX2, boundsAVX2, quantizeAVX2, addScaledAVX2, dotAVX2, dotsAVX2, raiseAVX2, addProductsAVX2},
	AVX512: {normAVX512, quickGELUAVX512, geluAVX512, tanhGELUAVX512, softmaxAVX512, boundsAVX512, quantizeAVX512, addScaledAVX512, dotAVX512, dotsAVX512, raiseAVX512, addProductsAVX512},
}

// run is a switch rather than an entry of set, as an indirect call would move t to the heap.
func (l Level) run(t *tile, integer bool) {
	switch {
	case l == AVX512 && integer:
		int8TileAVX512(t)
	case l == AVX512:
		floatTileAVX512(t)
	case l == AVX2 && integer:
		int8TileAVX2(t)
	case l == AVX2:
		floatTileAVX2(t)
	default:
		plainTile(t, integer)
	}
}

// Peak runs the arithmetic of the int8 product on registers alone, and returns the number of
// multiply-adds done. Timing it gives the limit of one core. The Go level does none.
func (l Level) Peak(steps int) int {
	switch l {
	case AVX512:
		peakAVX512(steps)
	case AVX2:
		peakAVX2(steps)
	default:
		return 0
	}
	rows, columns := l.tileShape(true)
	return steps * 4 * rows * columns
}
