package tamper

import "slices"

// isBlank reports whether next to nothing can be made out in a picture: in a twentieth of its blocks at most.
// It needs no reference.
func isBlank(t *thumbnail, v *view) bool {
	pairs := appendPairs(make([]pair, 0, maxBlocks), v, v)
	detailed := 0
	for _, p := range pairs {
		if p.now.hasDetail() {
			detailed++
		}
	}
	if 20*detailed > len(pairs) {
		return false
	}
	// The user may ignore so much that the few blocks left prove nothing.
	const enoughBlocks = 8
	return len(pairs) >= enoughBlocks || isEven(t)
}

// isEven reports whether all the cells that no paint touches are of one brightness, give or take noise.
func isEven(t *thumbnail) bool {
	const maxSpread = 10 * greyLevel
	var levels []float32
	for top := 0; top < thumbHeight; top += cellSide {
		for left := 0; left < thumbWidth; left += cellSide {
			touched := false
			for y := top; y < top+cellSide; y++ {
				touched = touched || slices.Contains(t[y][left:left+cellSide], ignoredGrey)
			}
			if touched {
				continue
			}
			// The outer pixels may still be part paint.
			inner := t[top+1][left+1] + t[top+1][left+2] + t[top+2][left+1] + t[top+2][left+2]
			levels = append(levels, float32(inner)/4)
		}
	}
	return quantile(levels, 0.9, 0)-quantile(levels, 0.1, 0) <= maxSpread
}
