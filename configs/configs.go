// Package configs holds example configurations, and the presets that are built into the program.
package configs

import "embed"

// Presets has presets/NAME.yaml for each.
//
//go:embed presets
var Presets embed.FS
