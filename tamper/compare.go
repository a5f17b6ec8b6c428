package tamper

import "slices"

const (
	// A landmark is a block that usually has detail, and always the same.
	minSteadiness = 0.15
	minPermanence = 0.15
	// minAgreement is the least of a landmark that is still there.
	minAgreement = 0.55
	// wipedDetail is the share of its detail below which a lost landmark has been wiped out, not replaced.
	wipedDetail = 1.0 / 30
	// tinyEnergy keeps the ratios of flat blocks finite.
	tinyEnergy = 0.1
)

// comparison sets the present view against the usual one. Its ratios are of now to usual.
type comparison struct {
	landmarks int
	// lost is the share of landmarks whose edges no longer agree.
	lost float32
	// wiped is the share that are lost, with little or no detail in their place.
	wiped float32
	// sharpness is the ratio of fine energy for each unit of contrast, at the median landmark that is still there.
	// Dimming the light does not change it.
	sharpness float32
	// overallSharpness and overallContrast are ratios of the whole views, which need not show the same scene.
	overallSharpness, overallContrast float32
}

func compare(usual, now *view) comparison {
	pairs := appendPairs(make([]pair, 0, maxBlocks), usual, now)
	usualNoise, nowNoise := noiseFloors(pairs)
	sharpness := make([]float32, 0, maxBlocks)
	var c comparison
	var usualTotal, nowTotal block
	for _, p := range pairs {
		aboveNoise := p.usual.fine > 2*usualNoise
		p.usual.fine = max(p.usual.fine-usualNoise, 0)
		p.now.fine = max(p.now.fine-nowNoise, 0)
		usualTotal.fine += p.usual.fine
		usualTotal.coarse += p.usual.coarse
		nowTotal.fine += p.now.fine
		nowTotal.coarse += p.now.coarse

		if !p.usual.hasDetail() || p.steadiness < minSteadiness || p.permanence < minPermanence {
			continue
		}
		c.landmarks++
		if p.agreement < minAgreement {
			c.lost++
			if !p.now.hasDetail() || p.now.detail < wipedDetail*p.usual.detail {
				c.wiped++
			}
		} else if aboveNoise {
			sharpness = append(sharpness, p.now.sharpness()/p.usual.sharpness())
		}
	}
	if c.landmarks > 0 {
		c.lost /= float32(c.landmarks)
		c.wiped /= float32(c.landmarks)
	}
	c.sharpness = quantile(sharpness, 0.5, 1)
	c.overallSharpness = nowTotal.sharpness() / usualTotal.sharpness()
	c.overallContrast = nowTotal.coarse / (usualTotal.coarse + tinyEnergy)
	return c
}

func (b block) sharpness() float32 {
	return (b.fine + tinyEnergy) / (b.coarse + tinyEnergy)
}

// noiseFloors estimates the fine energy of sensor noise in both views, from their plainest blocks.
func noiseFloors(pairs []pair) (usual, now float32) {
	usualFine := make([]float32, 0, maxBlocks)
	nowFine := make([]float32, 0, maxBlocks)
	for _, p := range pairs {
		usualFine = append(usualFine, p.usual.fine)
		nowFine = append(nowFine, p.now.fine)
	}
	return quantile(usualFine, 0.1, 0), quantile(nowFine, 0.1, 0)
}

// quantile sorts the values, and returns the one at some share of the way along, or a default if there are none.
func quantile(values []float32, share, ifEmpty float32) float32 {
	if len(values) == 0 {
		return ifEmpty
	}
	slices.Sort(values)
	return values[int(share*float32(len(values)))]
}
