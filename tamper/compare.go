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
	kept := make([]pair, 0, maxBlocks)
	var c comparison
	var usualTotal, nowTotal block
	for _, p := range pairs {
		usualTotal.add(p.usual.without(usualNoise))
		nowTotal.add(p.now.without(nowNoise))
		if !p.usual.hasDetail() || p.steadiness < minSteadiness || p.permanence < minPermanence {
			continue
		}
		c.landmarks++
		if p.agreement >= minAgreement {
			kept = append(kept, p)
			continue
		}
		c.lost++
		if !p.now.hasDetail() || p.now.detail < wipedDetail*p.usual.detail {
			c.wiped++
		}
	}
	if c.landmarks > 0 {
		c.lost /= float32(c.landmarks)
		c.wiped /= float32(c.landmarks)
	}
	c.sharpness = medianSharpness(kept, usualNoise, nowNoise)
	c.overallSharpness = nowTotal.sharpness() / usualTotal.sharpness()
	c.overallContrast = nowTotal.coarse / (usualTotal.coarse + tinyEnergy)
	return c
}

// medianSharpness is the median ratio of sharpness, over the landmarks whose fine energy is the scene's own.
func medianSharpness(landmarks []pair, usualNoise, nowNoise float32) float32 {
	ratios := make([]float32, 0, maxBlocks)
	for _, p := range landmarks {
		if p.usual.fine > 2*usualNoise {
			ratios = append(ratios, p.now.without(nowNoise).sharpness()/p.usual.without(usualNoise).sharpness())
		}
	}
	if len(ratios) >= minLandmarks {
		return quantile(ratios, 0.5, 1)
	}
	// A scene that is textured all over has no plain block, so its noise floor is really texture.
	for _, p := range landmarks {
		if p.usual.detail > p.usual.fine/2 {
			ratios = append(ratios, p.now.sharpness()/p.usual.sharpness())
		}
	}
	return quantile(ratios, 0.5, 1)
}

// without takes noise off the fine energy.
func (b block) without(noise float32) block {
	b.fine = max(b.fine-noise, 0)
	return b
}

func (b *block) add(o block) {
	b.fine += o.fine
	b.coarse += o.coarse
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
