package config

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"time"

	"tubelet/internal/loopback"
)

const notWatched = "nothing watches for %q; add it to actions, and to any list that a camera has of its own"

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
		require(loopback.Is(w.Listen) || w.Token != "", k.child("listen"), "is not a loopback address, so set web.token"),
		require(w.URL == "" || isWebURL(w.URL), k.child("url"), "must start with http:// or https://"),
	)
}

// validateNotify refuses names that match nothing, as a typing error there would silence an alarm.
func (c Config) validateNotify() error {
	if len(c.Notify) > maxNotify {
		return key{"notify"}.errorf("there are %d, and the limit is %d", len(c.Notify), maxNotify)
	}
	actions := newVocabulary(c)
	for i, n := range c.Notify {
		k := key{"notify"}.item(i)
		err := cmp.Or(
			require(isWebURL(n.URL), k.child("url"), "must start with http:// or https://"),
			oneOf(cmp.Or(n.Format, "json"), k.child("format"), "json", "ntfy"),
			require(n.Outage >= time.Second, k.child("outage"), "must be at least 1s"),
		)
		cameras := c.Cameras
		if len(n.Cameras) > 0 {
			cameras = slices.DeleteFunc(slices.Clone(cameras), func(camera Camera) bool { return !slices.Contains(n.Cameras, camera.Name) })
		}
		for j, name := range n.Cameras {
			err = cmp.Or(err, require(c.HasCamera(name), k.child("cameras").item(j), "unknown %s", mention("camera", name)))
		}
		for j, name := range n.Actions {
			item := k.child("actions").item(j)
			err = cmp.Or(err, actions.use(name, item),
				require(c.watchedOn(c.Cameras, name), item, notWatched, name),
				require(c.watchedOn(cameras, name), item, "none of this target's cameras watches for %q; add it to their actions", name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c Config) validateHomeAssistant(k key) error {
	h, actions := c.HomeAssistant, newVocabulary(c)
	u, err := url.Parse(h.URL)
	err = require(h.URL == "" || err == nil && u.Hostname() != "" && slices.Contains([]string{"mqtt", "mqtts"}, u.Scheme), k.child("url"),
		"must be the broker's address, such as mqtt://homeassistant.local; give a password as its own key")
	for i, name := range h.Actions {
		item := k.child("actions").item(i)
		err = cmp.Or(err, actions.use(name, item), require(c.watchedOn(c.Cameras, name), item, notWatched, name))
	}
	return err
}

func (p Ping) validate(k key) error {
	return cmp.Or(
		require(p.URL == "" || isWebURL(p.URL), k.child("url"), "must start with http:// or https://"),
		require(p.Interval >= time.Second, k.child("interval"), "must be at least 1s"),
	)
}
