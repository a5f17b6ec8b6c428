// Command gen writes the x86 kernels, each once for AVX2 and once for AVX-512 with VNNI.
package main

import "github.com/mmcloughlin/avo/build"

func main() {
	build.ConstraintExpr("amd64")
	for _, s := range []isa{{"AVX2", 8}, {"AVX512", 16}} {
		s.product(false)
		s.product(true)
		s.peak()
		s.norm()
		s.gelu("quickGELU", 1.702)
		s.gelu("gelu", 1.595016, 0.0740113, -0.000703034)
		s.gelu("tanhGELU", 1.5957691, 0.0713548, 0)
		s.softmax()
		s.bounds()
		s.quantize()
		s.addScaled()
		s.dot()
		s.dots()
		s.raise()
		s.addProducts()
	}
	build.Generate()
}
