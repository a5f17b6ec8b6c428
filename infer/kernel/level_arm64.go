package kernel

import "golang.org/x/sys/cpu"

// Best is the fastest level that this processor runs.
func Best() Level {
	if cpu.ARM64.HasASIMDDP {
		return NEON
	}
	return Go
}

var sets = [...]set{
	Go:   plain,
	NEON: {normNEON, quickGELUNEON, geluNEON, tanhGELUNEON, softmaxNEON, boundsNEON, quantizeNEON, addScaledNEON, dotNEON, dotsNEON, raiseNEON, addProductsNEON},
}

func (l Level) run(t *tile, integer bool) {
	switch {
	case l == NEON && integer:
		int8TileNEON(t)
	case l == NEON:
		floatTileNEON(t)
	default:
		plainTile(t, integer)
	}
}

// Peak returns 0: it is measured on x86 only.
func (Level) Peak(int) int { return 0 }
