package config

import (
	"cmp"
	"slices"
	"time"

	"tubelet/infer/models"
	"tubelet/internal/loopback"
	"tubelet/publish"
)

const (
	minHop      = 250 * time.Millisecond // one frame of the default model
	usualLength = 2 * time.Second        // that of the default model
	maxLength   = time.Minute
	maxThreads  = 4096
)

// Validate returns the first fault in c, named by its key. The syntax of URLs, and whether files exist, is
// left to the stages that open them.
func (c Config) Validate() error {
	return cmp.Or(
		c.validateActions(),
		c.validateCameras(),
		c.validateWatched(),
		oneOf(c.Zoom, key{"zoom"}, "auto", Off),
		c.Clip.validate(key{"clip"}),
		c.NATS.validate(key{"nats"}),
		require(c.Evidence.MaxAge >= time.Second, key{"evidence", "max_age"}, "must be at least 1s"),
		require(c.Evidence.MaxBytes >= 1<<20, key{"evidence", "max_bytes"}, "must be at least 1MiB"),
		c.Web.validate(key{"web"}),
		c.validateNotify(),
		c.Ping.validate(key{"ping"}),
		c.validateHomeAssistant(key{"home_assistant"}),
		require(c.Model != "", key{"model"}, "must be %s, %s or a path", models.XCLIP, models.MViTv2),
		oneOf(c.Granularity, key{"granularity"}, "multi", "full"),
		oneOf(c.Precision, key{"precision"}, "int8", "float32"),
		oneOf(c.Kernels, key{"kernels"}, "auto", "avx512", "avx2", "neon", "go"),
		require(c.Threads >= 0 && c.Threads <= maxThreads, key{"threads"}, "must be from 1 to %d, or 0 for all cores", maxThreads),
		validateHWAccel(c.HWAccel, key{"hwaccel"}),
	)
}

func (c Clip) validate(k key) error {
	c.Length = cmp.Or(c.Length, usualLength)
	return cmp.Or(
		require(c.Length >= minHop && c.Length <= maxLength, k.child("length"), "must be from %v to %gs", minHop, maxLength.Seconds()),
		require(c.Hop >= minHop && c.Hop <= c.Length, k.child("hop"), "must be from %v to the clip's length, %v", minHop, c.Length),
	)
}

// validate holds n to the limits of package publish, here where the line is known. Whether a login has a
// server to go with it is not checked, as --nats may yet name one.
func (n NATS) validate(k key) error {
	_, isLoopback := loopback.Parse(n.Listen)
	const plain = "must be 1 to 64 letters, digits, _ and -"
	return cmp.Or(
		require(isLoopback, k.child("listen"),
			"must be a loopback address and port, such as 127.0.0.1:4222; to reach other hosts, set nats.url"),
		require(publish.PrefixPattern.MatchString(n.Prefix), k.child("prefix"), "must be words of letters, digits, _ and -, joined by dots"),
		require(publish.NamePattern.MatchString(n.Stream), k.child("stream"), plain),
		require(n.Domain == "" || publish.NamePattern.MatchString(n.Domain), k.child("domain"), plain),
		require(n.Replicas >= 1 && n.Replicas <= 5, k.child("replicas"), "must be from 1 to 5"),
		require(n.MaxAge >= time.Second, k.child("max_age"), "must be at least 1s"),
		require(n.MaxBytes >= 64<<10, k.child("max_bytes"), "must be at least 64KiB"),
		require((n.TLS.Cert == "") == (n.TLS.Key == ""), k.child("tls"), "cert and key go together; set both"),
	)
}

// validateHWAccel checks only the form, since each build of FFmpeg has its own methods.
func validateHWAccel(method string, k key) error {
	return require(method == "" || publish.NamePattern.MatchString(method), k, "must be a name that `ffmpeg -hwaccels` lists, such as vaapi")
}

func oneOf(got string, k key, allowed ...string) error {
	return require(slices.Contains(allowed, got), k, "must be %s", alternatives(allowed))
}

func require(ok bool, k key, format string, args ...any) error {
	if ok {
		return nil
	}
	return k.errorf(format, args...)
}
