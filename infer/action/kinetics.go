package action

import (
	_ "embed"
	"strings"
)

// Classes is the number of Kinetics labels.
const Classes = 400

// The class names of Kinetics-400 (Kay et al. 2017, CC BY 4.0), one a line.
//
//go:embed kinetics400.txt
var kinetics string

// Kinetics returns the 400 Kinetics labels, in the order of torchvision's video models.
func Kinetics() []string {
	return strings.Split(strings.TrimSpace(kinetics), "\n")
}
