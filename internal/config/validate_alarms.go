package config

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"time"
)

func isWebURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}

func (w Web) validate(k key) error {
	if w.Listen == Off {
		return nil
	}
	_, _, err := net.SplitHostPort(w.Listen)
	return cmp.Or(
		require(err == nil, k.child("listen"), "must be an address and port, such as 127.0.0.1:8420, or off"),
		require(isLoopback(w.Listen) || w.Token != "", k.child("listen"), "is not a loopback address, so set web.token"),
		require(w.URL == "" || isWebURL(w.URL), k.child("url"), "must start with http:// or https://"),
	)
}

// validateNotify refuses names that match nothing, as a typing error there would silence an alarm.
func (c Config) validateNotify() error {
	if len(c.Notify) > maxNotify {
		return key{"notify"}.errorf("there are %d, and the limit is %d", len(c.Notify), maxNotify)
	}
	actions := newVocabulary(c.Actions)
	for i, n := range c.Notify {
		k := key{"notify"}.item(i)
		err := cmp.Or(
			require(isWebURL(n.URL), k.child("url"), "must start with http:// or https://"),
			oneOf(cmp.Or(n.Format, "json"), k.child("format"), "json", "ntfy"),
			require(n.Outage >= time.Second, k.child("outage"), "must be at least 1s"),
		)
		for j, name := range n.Actions {
			item := k.child("actions").item(j)
			err = cmp.Or(err, actions.use(name, item), require(c.watches(name), item, "nothing watches for %q; add it to actions", name))
		}
		for j, name := range n.Cameras {
			known := slices.ContainsFunc(c.Cameras, func(camera Camera) bool { return camera.Name == name })
			err = cmp.Or(err, require(known, k.child("cameras").item(j), "unknown %s", mention("camera", name)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c Config) validateHomeAssistant(k key) error {
	h, actions := c.HomeAssistant, newVocabulary(c.Actions)
	u, err := url.Parse(h.URL)
	err = require(h.URL == "" || err == nil && u.Hostname() != "" && slices.Contains([]string{"mqtt", "mqtts"}, u.Scheme), k.child("url"),
		"must be the broker's address, such as mqtt://homeassistant.local; give a password as its own key")
	for i, name := range h.Actions {
		item := k.child("actions").item(i)
		err = cmp.Or(err, actions.use(name, item), require(c.watches(name), item, "nothing watches for %q; add it to actions", name))
	}
	return err
}

// watches reports whether a known action can raise an event.
func (c Config) watches(name string) bool {
	return len(c.Actions) == 0 || c.AlsoDefaults ||
		slices.ContainsFunc(c.Actions, func(a Action) bool { return a.Name == name }) ||
		slices.ContainsFunc(c.Cameras, func(camera Camera) bool { return slices.Contains(camera.Actions, name) })
}
