package config

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// single reads one value with parse, which gets it with its variables expanded. A blank keeps the default.
func single[T any](to *T, expected string, parse func(string) (T, bool)) reader {
	return func(v value) error {
		if v.node.kind == blank {
			return nil
		}
		if v.node.kind != scalar {
			return v.key.errorf("expected %s", expected)
		}
		s, err := expand(v.node.text, v.doc.dir)
		if err != nil {
			return v.key.errorf("%v", err)
		}
		parsed, ok := parse(s)
		if !ok {
			return v.key.errorf("expected %s", expected)
		}
		*to = parsed
		return nil
	}
}

const expectedText = "text; put quotes round a value that starts with [ or {"

func text(to *string) reader {
	return single(to, expectedText, func(s string) (string, bool) { return strings.TrimSpace(s), true })
}

// secret keeps every character, and refuses a blank, which is what YAML makes of an unquoted #hunter2.
func secret(to *string) reader {
	return func(v value) error {
		if v.node.kind == blank {
			return v.key.errorf("has no value; put quotes round one that starts with # or spells null")
		}
		return single(to, expectedText, func(s string) (string, bool) { return s, true })(v)
	}
}

func boolean(to *bool) reader {
	return single(to, "true or false", func(s string) (bool, bool) {
		switch strings.ToLower(s) {
		case "true", "yes", "on":
			return true, true
		case "false", "no", "off":
			return false, true
		}
		return false, false
	})
}

func integer(to *int) reader {
	return single(to, "a whole number", func(s string) (int, bool) {
		n, err := strconv.Atoi(s)
		return n, err == nil
	})
}

func number(to *float64) reader { return single(to, "a number, such as 0.5", parseNumber) }

func parseNumber(s string) (float64, bool) {
	x, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

func ratio(to *float64) reader {
	return single(to, "a shape, such as 16:9 or 1.78", func(s string) (float64, bool) {
		w, h, found := strings.Cut(s, ":")
		if !found {
			return parseNumber(s)
		}
		width, _ := parseNumber(w)
		height, _ := parseNumber(h)
		return width / height, width > 0 && height > 0
	})
}

func duration(to *time.Duration) reader {
	return single(to, "a time with its unit, such as 500ms, 10s, 2h or 7d", func(s string) (time.Duration, bool) {
		if days, ok := strings.CutSuffix(s, "d"); ok {
			n, ok := scaled(days, float64(24*time.Hour))
			return time.Duration(n), ok
		}
		d, err := time.ParseDuration(s)
		return d, err == nil
	})
}

var (
	sizePattern = regexp.MustCompile(`^([\d.]+) ?([a-z]*)$`)
	sizeUnits   = map[string]float64{
		"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
		"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
	}
)

func size(to *int64) reader {
	return single(to, "a size, such as 500MB or 1GiB", func(s string) (int64, bool) {
		parts := sizePattern.FindStringSubmatch(strings.ToLower(s))
		if parts == nil || sizeUnits[parts[2]] == 0 {
			return 0, false
		}
		return scaled(parts[1], sizeUnits[parts[2]])
	})
}

// scaled is count times unit, if that fits.
func scaled(count string, unit float64) (int64, bool) {
	x, ok := parseNumber(count)
	return int64(math.Round(x * unit)), ok && math.Abs(x*unit) < math.MaxInt64
}
