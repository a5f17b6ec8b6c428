package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"tubelet/infer/kernel"
)

// release is set by scripts/package.
var release string

func version() string {
	built := "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		built = info.Main.Version
	}
	return fmt.Sprintf("tubelet %s (%s/%s, %s kernels)", cmp.Or(release, built), runtime.GOOS, runtime.GOARCH, kernel.Best())
}
