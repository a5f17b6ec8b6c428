// Package kernel holds the arithmetic under the models: matrix products and operations on rows,
// in generated x86 and Arm assembly and in plain Go. Nothing here allocates or starts a goroutine.
package kernel

import (
	"fmt"
	"slices"
	"sync/atomic"
)

//go:generate go run -C gen . -out ../x86_amd64.s -stubs ../x86_amd64.go -pkg kernel
//go:generate go run -C gen ./neon

// Block divides the length of every row, and is the width of a panel of a matrix product.
const Block = 32

// Pad rounds n up to a whole number of blocks.
func Pad(n int) int { return (n + Block - 1) / Block * Block }

// Level is a set of kernels. All levels share one layout of weights and get the same integer
// sums; their floating-point results differ only in rounding.
type Level int

// The levels.
const (
	Go     Level = iota
	AVX2         // with FMA
	AVX512       // with VNNI
	NEON         // with the dot product
)

var levelNames = []string{"go", "avx2", "avx512", "neon"}

func (l Level) String() string { return levelNames[l] }

// Levels lists the levels that this processor runs, slowest first.
func Levels() []Level {
	if Best() == NEON {
		return []Level{Go, NEON}
	}
	return []Level{Go, AVX2, AVX512}[:Best()+1]
}

var active atomic.Int32

func init() { Use(Best()) }

// Use chooses the level of all arithmetic that is not given one. It holds for the whole process, as
// the reason to pass over an instruction set lies in the processor.
func Use(l Level) { active.Store(int32(l)) }

// Active is the level that was last given to Use, and at first the best.
func Active() Level { return Level(active.Load()) }

// ParseLevel reads a level's name; "auto" and "" are the fastest that this processor runs.
func ParseLevel(name string) (Level, error) {
	if name == "" || name == "auto" {
		return Best(), nil
	}
	l := Level(slices.Index(levelNames, name))
	if !slices.Contains(Levels(), l) {
		return Go, fmt.Errorf("this processor has no %q kernels: use auto or one of %v", name, Levels())
	}
	return l, nil
}
