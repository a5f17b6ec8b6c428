package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"tubelet/infer/models"
)

// A mistyped rtsp:/host counts too, so that it is not taken for a file and printed with its password.
var urlPattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+:/`)

func looksLikeURL(s string) bool { return urlPattern.MatchString(s) }

func path(to *string) reader { return pathUnless(to, func(string) bool { return false }) }

func source(to *string) reader {
	return pathUnless(to, func(s string) bool { return looksLikeURL(s) || strings.HasPrefix(s, "webcam:") || s == "browser:" })
}

func model(to *string) reader {
	return pathUnless(to, func(s string) bool { return s == models.XCLIP || s == models.MViTv2 })
}

// pathUnless reads a path, which starts from the configuration's folder or from ~, or else something special.
func pathUnless(to *string, special func(string) bool) reader {
	return func(v value) error {
		if err := text(to)(v); err != nil || *to == "" || special(*to) || filepath.IsAbs(*to) {
			return err
		}
		rest, inHome := strings.CutPrefix(*to, "~/")
		if !inHome {
			*to = filepath.Join(v.doc.dir, *to)
			return nil
		}
		home, err := os.UserHomeDir()
		if err != nil {
			return v.key.errorf("starts with ~, but %v", err)
		}
		*to = filepath.Join(home, rest)
		return nil
	}
}
