package config

import (
	"slices"

	"tubelet/video"
)

func (c *Config) read(v value) error {
	var preset string
	err := fields{
		"preset":         text(&preset),
		"also_defaults":  boolean(&c.AlsoDefaults),
		"home_assistant": c.HomeAssistant.read,
		"examples":       path(&c.Examples),
		"zoom":           text(&c.Zoom),
		"cameras": named(func(name string, v value) error {
			c.Cameras = append(c.Cameras, Camera{Name: name})
			return c.Cameras[len(c.Cameras)-1].read(v)
		}),
		"actions":     named(c.readAction),
		"clip":        fields{"length": duration(&c.Clip.Length), "hop": duration(&c.Clip.Hop)}.read,
		"nats":        c.NATS.read,
		"evidence":    fields{"keep": boolean(&c.Evidence.Keep), "max_age": duration(&c.Evidence.MaxAge), "max_bytes": size(&c.Evidence.MaxBytes)}.read,
		"web":         fields{"listen": text(&c.Web.Listen), "token": secret(&c.Web.Token), "url": text(&c.Web.URL)}.read,
		"notify":      items(&c.Notify, "[{url: ...}]", func(n *Notify) reader { return n.read }),
		"ping":        fields{"url": secret(&c.Ping.URL), "interval": duration(&c.Ping.Interval)}.read,
		"model":       model(&c.Model),
		"data":        path(&c.Data),
		"granularity": text(&c.Granularity),
		"precision":   text(&c.Precision),
		"kernels":     text(&c.Kernels),
		"threads":     integer(&c.Threads),
		"hwaccel":     text(&c.HWAccel),
	}.read(v)
	if err != nil {
		return err
	}
	if preset != "" {
		c.Actions, err = WithPreset(preset, c.Actions)
		if err != nil {
			return key{"preset"}.errorf("%v", err)
		}
	}
	return c.turnOff()
}

// turnOff takes a preset's actions out. A name that means nothing is refused, as what was meant would stay on.
func (c *Config) turnOff() error {
	known := newVocabulary(Config{Actions: c.Actions})
	for _, name := range c.Off {
		k := key{"actions", name}
		i := c.Defined(name)
		if i >= 0 && !c.Actions[i].FromPreset {
			return k.errorf("is both turned off and defined; remove one")
		}
		if known.use(name, k) != nil {
			return k.errorf("only fall, a preset's action or a Kinetics label can be turned off; check the name, or remove it")
		}
	}
	c.Actions = slices.DeleteFunc(c.Actions, func(a Action) bool { return c.IsOff(a.Name) })
	return nil
}

func (c *Camera) read(v value) error {
	return fields{
		"url":           source(&c.URL),
		"user":          text(&c.User),
		"password":      secret(&c.Password),
		"transport":     text(&c.Transport),
		"fingerprint":   text(&c.Fingerprint),
		"timeout":       duration(&c.Timeout),
		"loop":          boolean(&c.Loop),
		"rotate":        integer(&c.Rotate),
		"aspect":        ratio(&c.Aspect),
		"hwaccel":       text(&c.HWAccel),
		"actions":       c.readActions,
		"ignore":        items(&c.Ignore, "[[0, 0, 0.3, 0.1]]", box),
		"thresholds":    thresholds(&c.Thresholds),
		"zoom":          text(&c.Zoom),
		"ignore_tamper": items(&c.IgnoreTamper, "[moved, frozen]", text),
		"zones_only":    boolean(&c.ZonesOnly),
		"zones": named(func(name string, v value) error {
			c.Zones = append(c.Zones, Zone{Name: name})
			z := &c.Zones[len(c.Zones)-1]
			return fields{"area": box(&z.Area), "thresholds": thresholds(&z.Thresholds)}.read(v)
		}),
	}.read(v)
}

func thresholds(to *map[string]float64) reader {
	return named(func(name string, v value) error {
		var threshold float64
		err := number(&threshold)(v)
		if *to == nil {
			*to = map[string]float64{}
		}
		(*to)[name] = threshold
		return err
	})
}

func (c *Camera) readActions(v value) error {
	// An empty list reads as "none" but would mean "all".
	if v.node.kind == list && len(v.node.children) == 0 {
		return v.key.errorf("is empty; name an action, or leave the key out to watch for all")
	}
	return items(&c.Actions, "[jogging, riding a bike]", text)(v)
}

func box(to *video.Box) reader {
	return func(v value) error {
		isBlank := func(c child) bool { return c.node.kind == blank }
		if v.node.kind != list || len(v.node.children) != 4 || slices.ContainsFunc(v.node.children, isBlank) {
			return v.key.errorf("expected a box, [left, top, right, bottom]")
		}
		var edges []float64
		err := items(&edges, "[0, 0, 0.3, 0.1]", number)(v)
		*to = video.Box(edges)
		return err
	}
}

// readAction takes an action's settings, or off.
func (c *Config) readAction(name string, v value) error {
	a := Action{Name: name}
	on := true
	read := a.read
	if v.node.kind == scalar && boolean(&on)(v) == nil {
		read = func(value) error { return nil }
	}
	err := read(v)
	if on {
		c.Actions = append(c.Actions, a)
	} else {
		c.Off = append(c.Off, name)
	}
	return err
}

func (a *Action) read(v value) error {
	return fields{
		"describe":     text(&a.Describe),
		"unless":       phrases(&a.Unless),
		"from":         phrases(&a.From),
		"to":           phrases(&a.To),
		"taught":       path(&a.Taught),
		"threshold":    optional(&a.Threshold, number),
		"min_duration": optional(&a.MinDuration, duration),
		"cooldown":     optional(&a.Cooldown, duration),
	}.read(v)
}

// phrases reads a list of them, or one.
func phrases(to *[]string) reader {
	return func(v value) error {
		if v.node.kind != scalar {
			return items(to, "[a person standing, a person sitting]", text)(v)
		}
		*to = []string{""}
		return text(&(*to)[0])(v)
	}
}

func (n *Notify) read(v value) error {
	n.Outage = defaultOutage
	return fields{
		"url":     secret(&n.URL),
		"format":  text(&n.Format),
		"token":   secret(&n.Token),
		"actions": items(&n.Actions, "[jogging, riding a bike]", text),
		"cameras": items(&n.Cameras, "[hall, yard]", text),
		"outage":  duration(&n.Outage),
	}.read(v)
}

func (h *HomeAssistant) read(v value) error {
	return fields{
		"url":      text(&h.URL),
		"user":     text(&h.User),
		"password": secret(&h.Password),
		"name":     text(&h.Name),
		"actions":  items(&h.Actions, "[fall, jogging]", text),
	}.read(v)
}

func (n *NATS) read(v value) error {
	return fields{
		"url":       text(&n.URL),
		"listen":    text(&n.Listen),
		"prefix":    text(&n.Prefix),
		"stream":    text(&n.Stream),
		"replicas":  integer(&n.Replicas),
		"max_age":   duration(&n.MaxAge),
		"max_bytes": size(&n.MaxBytes),
		"domain":    text(&n.Domain),
		"creds":     path(&n.Creds),
		"token":     secret(&n.Token),
		"user":      text(&n.User),
		"password":  secret(&n.Password),
		"tls":       fields{"ca": path(&n.TLS.CA), "cert": path(&n.TLS.Cert), "key": path(&n.TLS.Key)}.read,
	}.read(v)
}
