package action

import (
	_ "embed"
	"sync"

	"tubelet/infer/taught"
)

// Fall is the name of the built-in action, in any letter case.
const Fall = "fall"

// scripts/teach-fall makes this file, and docs/accuracy.md credits its footage.
//
//go:embed fall.safetensors
var fallFile []byte

// FallModel returns the model of the built-in fall.
var FallModel = sync.OnceValues(func() (*taught.Model, error) { return taught.Decode(fallFile) })
