package config

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"tubelet/tamper"
	"tubelet/video"
)

// TamperKinds are the values of Camera.IgnoreTamper.
var TamperKinds = []string{string(tamper.Covered), string(tamper.Blurred), string(tamper.Moved), string(tamper.Frozen)}

func (c Config) validateCameras() error {
	if len(c.Cameras) > maxCameras {
		return key{"cameras"}.errorf("there are %d, and the limit is %d", len(c.Cameras), maxCameras)
	}
	names, actions := slugs{}, newVocabulary(c)
	for _, camera := range c.Cameras {
		k := key{"cameras", camera.Name}
		if err := cmp.Or(names.claim(camera.Name, k), camera.validate(k), camera.validateActions(k, actions)); err != nil {
			return err
		}
	}
	return nil
}

func (c Camera) validate(k key) error {
	for i, b := range c.Ignore {
		if err := validateBox(b, k.child("ignore").item(i)); err != nil {
			return err
		}
	}
	for i, kind := range c.IgnoreTamper {
		if err := oneOf(kind, k.child("ignore_tamper").item(i), TamperKinds...); err != nil {
			return err
		}
	}
	return cmp.Or(
		c.validateZones(k),
		oneOf(cmp.Or(c.Zoom, Off), k.child("zoom"), "auto", Off),
		require(c.URL != "", k, "needs a url"),
		oneOf(cmp.Or(c.Transport, "auto"), k.child("transport"), "auto", "tcp", "udp"),
		require(slices.Contains([]int{0, 90, 180, 270}, c.Rotate), k.child("rotate"), "must be 0, 90, 180 or 270"),
		require(c.Aspect == 0 || c.Aspect >= 0.1 && c.Aspect <= 10, k.child("aspect"), "must be from 1:10 to 10:1"),
		require(c.Timeout == 0 || c.Timeout >= time.Second, k.child("timeout"), "must be at least 1s"),
		validateHWAccel(c.HWAccel, k.child("hwaccel")),
	)
}

func validateBox(b video.Box, k key) error {
	inside := video.Whole.Contains(b) && b.Width() > 0 && b.Height() > 0
	return require(inside, k, "edges must be from 0 to 1, with left < right and top < bottom")
}

func (c Camera) validateZones(k key) error {
	err, names := cmp.Or(
		require(len(c.Zones) <= maxZones, k.child("zones"), "there are %d, and the limit is %d", len(c.Zones), maxZones),
		require(len(c.Zones) > 0 || !c.ZonesOnly, k.child("zones_only"), "leaves nothing to watch; add zones"),
	), slugs{}
	for _, z := range c.Zones {
		k := k.child("zones", z.Name)
		err = cmp.Or(err, names.claim(z.Name, k), require(z.Area != video.Box{}, k, "needs an area"), validateBox(z.Area, k.child("area")))
	}
	return err
}

func (c Camera) validateActions(k key, known *vocabulary) error {
	for i, name := range c.Actions {
		item := k.child("actions").item(i)
		if err := cmp.Or(known.use(name, item), require(!lists(c.Actions[:i], name), item, "%q is listed twice", name)); err != nil {
			return err
		}
	}
	err := validateThresholds(c.Thresholds, k, known)
	for _, z := range c.Zones {
		err = cmp.Or(err, validateThresholds(z.Thresholds, k.child("zones", z.Name), known))
	}
	return err
}

func validateThresholds(thresholds map[string]float64, k key, known *vocabulary) error {
	for _, name := range slices.Sorted(maps.Keys(thresholds)) {
		entry := k.child("thresholds", name)
		if err := cmp.Or(known.use(name, entry), validateThreshold(new(thresholds[name]), entry)); err != nil {
			return err
		}
	}
	return nil
}
