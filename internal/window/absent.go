//go:build !gocv

// Package window captures a camera and shows its labels on the desktop, in builds with the tag gocv.
package window

import (
	"context"
	"errors"

	"tubelet/internal/site"
)

// Built says whether Show works.
const Built = false

// Show fails.
func Show(context.Context, string, func() *site.Camera) error { return errors.ErrUnsupported }
