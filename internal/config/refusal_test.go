package config_test

import (
	"fmt"
	"strings"
	"testing"

	"tubelet/internal/config"
)

const (
	hall       = "cameras:\n  hall:\n    url: a.mp4\n    " // what follows is on line 4
	cameraKeys = "actions, aspect, fingerprint, hwaccel, ignore, ignore_tamper, loop, password, rotate, thresholds, timeout, transport, url, user, zones, zones_only or zoom"
	tooLong    = "a fall or other change keeps its score for only about 4s, so it would not fire with a min_duration of 30s; lower that. " +
		"Staying down is another action, person_down, which is not built in yet"
	badSyntax = "not valid YAML; check the indentation, and put quotes round a value with special characters"
)

var refusals = []struct{ text, want string }{
	// Keys.
	{"camera:", `1: unknown key "camera"; did you mean cameras?`},
	{"# a\r\n# b\r\nclip:\r\n  Lenght: 2s\r\n", `4: clip: unknown key "Lenght"; did you mean length?`},
	{hall + "brightness: {}", `4: cameras.hall: unknown key "brightness"; expected ` + cameraKeys},
	{hall + "url: b.mp4", `4: key "url" is already set on line 3`},
	{"actions:\n  1:\n  '1':", `3: key "1" is already set on line 2`},
	{"clip: 2s", "1: clip: expected keys with values, from hop or length"},
	{"actions: [jogging]", "1: actions: expected names, each followed by a colon"},
	{"actions:\n  ${A}:", "2: actions: variables are expanded in values, not in names"},
	{"actions:\n  null:", "2: a key must be text; put quotes round it"},

	// Alarms.
	{"web: {listen: ':8420'}", "1: web.listen: is not a loopback address, so set web.token"},
	{"notify:\n- url: ntfy.example/hunter2", "2: notify.1.url: must start with http:// or https://"},
	{"notify:\n- url: http://a.example\n  actions: [joging]", `3: notify.1.actions.1: unknown action "joging"; did you mean "jogging"?`},
	{"actions: {a: }\nnotify:\n- url: http://a.example\n  actions: [yoga]", `4: notify.1.actions.1: nothing watches for "yoga"; add it to actions, and to any list that a camera has of its own`},
	{"notify:\n- url: http://a.example\n  cameras: [hall]", `3: notify.1.cameras.1: unknown camera "hall"`},
	{"web:\n  token: ${file:/absent/token}", "2: web.token: cannot read a secret: open /absent/token: no such file or directory"},

	// YAML.
	{"clip:\n\thop: 1s", "2: not valid YAML; indent with spaces, not tabs"},
	{"threads: 1\n---\nthreads: 2", "3: a second YAML document; remove the --- above it"},
	{"---\n# a\n---\nthreads: 2", "3: a second YAML document; remove this ---"},
	{hall + "user:\u00a0a\n    <<: {loop: true}", "4: a no-break space follows the colon; type a plain one"},
	{"threads: 1\ndata: caf\xe9", "2: not UTF-8 text; save the file as UTF-8"},
	{"clip: &a {<<: *a}", "1: an alias of no earlier anchor; put quotes round a value that starts with *"},
	{"clip: {<<: 1}", "1: << takes an alias of a section, or a list of them"},

	// Slips that involve a secret.
	{hall + "password: @hunter2", "4: " + badSyntax},
	{hall + `password: "hunter2`, "4: " + badSyntax},
	{hall + "password: *hunter2", "4: an alias of no earlier anchor; put quotes round a value that starts with *"},
	{hall + "password: &hunter2\n    user: a", "4: an anchor with no value; put quotes round a value that starts with &"},
	{hall + "password: !hunter2\n", "4: YAML tags are not supported; put quotes round a value that starts with !"},
	{hall + "password: #hunter2", "4: cameras.hall.password: has no value; put quotes round one that starts with # or spells null"},
	{hall + "password: [hunter2]", "4: cameras.hall.password: expected text; put quotes round a value that starts with [ or {"},
	{hall + "password: ${TUBELET_UNSET}", "4: cameras.hall.password: the environment variable TUBELET_UNSET is not set"},
	{hall + "password: ${A:-hunter2}", "4: cameras.hall.password: expected ${NAME}; write $${ for a plain ${"},
	{"nats: {token: hun,ter2}", "1: nats: a key with no value; put quotes round a value that holds a comma"},
	{"cameras: {a: {password=hunter2}}", "1: cameras.a: unknown key; expected " + cameraKeys},
	{"cameras:\n  rtsp://a:hunter2@b.example:", "2: cameras: expected a name, not a URL"},
	{"cameras:\n  a: rtsp://a:hunter2@b.example", "2: cameras.a: expected keys with values, from " + cameraKeys},

	// Cameras.
	{"cameras:\n  hall:", "2: cameras.hall: needs a url"},
	{"cameras:\n  '?!': {url: a}", "2: cameras.?!: the name needs a letter or a digit"},
	{"cameras:\n  a b: {url: a}\n  A.b: {url: b}", `3: cameras."A.b": "a b" and "A.b" are both "a-b" in a subject; rename one`},
	{hall + "transport: http", "4: cameras.hall.transport: must be auto, tcp or udp"},
	{hall + "loop: 2", "4: cameras.hall.loop: expected true or false"},
	{hall + "rotate: 45", "4: cameras.hall.rotate: must be 0, 90, 180 or 270"},
	{hall + "aspect: 16:0", "4: cameras.hall.aspect: expected a shape, such as 16:9 or 1.78"},
	{hall + "aspect: 169", "4: cameras.hall.aspect: must be from 1:10 to 10:1"},
	{hall + "hwaccel: a b", "4: cameras.hall.hwaccel: must be a name that `ffmpeg -hwaccels` lists, such as vaapi"},
	{hall + "ignore: [0, 0, 1, 1]", "4: cameras.hall.ignore.1: expected a box, [left, top, right, bottom]"},
	{hall + "ignore: [[0, 0, a, 1]]", "4: cameras.hall.ignore.1.3: expected a number, such as 0.5"},
	{hall + "ignore:\n    - [0, 0, 1, 1]\n    - [0, 0, 640, 40]", "6: cameras.hall.ignore.2: edges must be from 0 to 1, with left < right and top < bottom"},
	{hall + "actions: jogging", "4: cameras.hall.actions: expected a list, such as [jogging, riding a bike]"},
	{hall + "actions: []", "4: cameras.hall.actions: is empty; name an action, or leave the key out to watch for all"},
	{hall + "actions: [yoga, yoga]", `4: cameras.hall.actions.2: "yoga" is listed twice`},
	{hall + "actions:\n    - yoga\n    - joging", `6: cameras.hall.actions.2: unknown action "joging"; did you mean "jogging"?`},
	{hall + "actions: [yoga]\nactions: {Yoga: }", `4: cameras.hall.actions.1: "Yoga" and "yoga" are both "yoga" in a subject; rename one`},
	{hall + "thresholds: {brawl: 0.5}", `4: cameras.hall.thresholds.brawl: unknown action "brawl"; define it under actions, or name a Kinetics label`},
	{hall + "thresholds: {yoga: 50}", "4: cameras.hall.thresholds.yoga: must be above 0 and at most 1"},
	{hall + "zones: {door: }", "4: cameras.hall.zones.door: needs an area"},
	{hall + "zones: {door: {area: [0, 0, 640, 1]}}", "4: cameras.hall.zones.door.area: edges must be from 0 to 1, with left < right and top < bottom"},
	{hall + "zones: {door: {area: [0, 0, 1, 1], thresholds: {fall: 2}}}", "4: cameras.hall.zones.door.thresholds.fall: must be above 0 and at most 1"},
	{hall + "zones_only: true", "4: cameras.hall.zones_only: leaves nothing to watch; add zones"},
	{hall + "zoom: 2", "4: cameras.hall.zoom: must be auto or off"},

	// Actions.
	{"\npreset: ../gym", "2: preset: must be home, shop or street"},
	{"actions: {a: {from: b}}", "1: actions.a: from and to go together; set both"},
	{"actions: {a: {describe: b, taught: c}}", "1: actions.a: takes one of describe, from with to, and taught"},
	{"actions: {a: {unless: [b, '']}}", "1: actions.a.unless: a phrase is empty"},
	{"actions: {fall: {unless: b}}", "1: actions.fall.unless: is for actions in words; add describe, or teach the counter-examples as none"},
	{"actions:\n  a:\n  A:", `3: actions.A: "a" and "A" are both "a" in a subject; rename one`},
	{"actions: {a: {threshold: 0}}", "1: actions.a.threshold: must be above 0 and at most 1"},
	{"actions: {a: {threshold: NaN}}", "1: actions.a.threshold: expected a number, such as 0.5"},
	{"actions: {a: {cooldown: 5}}", "1: actions.a.cooldown: expected a time with its unit, such as 500ms, 10s, 2h or 7d"},
	{"actions: {a: {cooldown: -5s}}", "1: actions.a.cooldown: must not be negative"},
	{"actions: {a: {min_duration: -1s}}", "1: actions.a.min_duration: must not be negative"},

	// The rest.
	{"clip: {hop: 100ms}", "1: clip.hop: must be from 250ms to the clip's length, 2s"},
	{"\nclip:\n  length: 300ms", "2: clip.hop: must be from 250ms to the clip's length, 300ms"},
	{"clip: {length: 2m}", "1: clip.length: must be from 250ms to 60s"},
	{"nats: {listen: '0.0.0.0:4222'}", "1: nats.listen: must be a loopback address and port, such as 127.0.0.1:4222; to reach other hosts, set nats.url"},
	{"nats: {prefix: a.>}", "1: nats.prefix: must be words of letters, digits, _ and -, joined by dots"},
	{"nats: {stream: a.b}", "1: nats.stream: must be 1 to 64 letters, digits, _ and -"},
	{"nats: {domain: a.b}", "1: nats.domain: must be 1 to 64 letters, digits, _ and -"},
	{"nats: {replicas: 0}", "1: nats.replicas: must be from 1 to 5"},
	{"nats: {max_age: 0}", "1: nats.max_age: must be at least 1s"},
	{"nats: {max_bytes: 1000}", "1: nats.max_bytes: must be at least 64KiB"},
	{"nats: {max_bytes: 99999999TB}", "1: nats.max_bytes: expected a size, such as 500MB or 1GiB"},
	{"nats: {tls: {cert: a}}", "1: nats.tls: cert and key go together; set both"},
	{"model: ''", "1: model: must be xclip, mvit_v2_s or a path"},
	{"granularity: fine", "1: granularity: must be multi or full"},
	{"precision: fp16", "1: precision: must be int8 or float32"},
	{"kernels: sse2", "1: kernels: must be auto, avx512, avx2, neon or go"},
	{"threads: 1.5", "1: threads: expected a whole number"},
	{"threads: -1", "1: threads: must be from 1 to 4096, or 0 for all cores"},

	// What could never go off.
	{"actions:\n  Fall: {min_duration: 30s}", "2: actions.Fall.min_duration: " + tooLong},
	{"actions:\n  sink: {from: up, to: down, min_duration: 30s}", "2: actions.sink.min_duration: " + tooLong},
	{"actions:\n  wave:\n" + hall + "actions: [fall]", "2: actions.wave: no camera watches for it, as each has its own list; add it to a camera's actions, or remove it"},
	{hall + "actions: [yoga]\nnotify: [{url: 'http://a.example', actions: [fall]}]",
		`5: notify.1.actions.1: nothing watches for "fall"; add it to actions, and to any list that a camera has of its own`},
	{hall + "actions: [yoga]\n  yard: {url: b.mp4}\nnotify: [{url: 'http://a.example', actions: [fall], cameras: [hall]}]",
		`6: notify.1.actions.1: none of this target's cameras watches for "fall"; add it to their actions`},
	{"actions: {fall: off}\n" + hall + "actions: [Fall]", `5: cameras.hall.actions.1: "Fall" is turned off under actions; remove one or the other`},
	{"actions:\n  fal: off", "2: actions.fal: only fall, a preset's action or a Kinetics label can be turned off; check the name, or remove it"},
	{"actions:\n  Fall:\n  fall: off", "3: actions.fall: is both turned off and defined; remove one"},
	{hall + "ignore_tamper: [panned]", "4: cameras.hall.ignore_tamper.1: must be covered, blurred, moved or frozen"},
	{"ping: {url: monitor.example}", "1: ping.url: must start with http:// or https://"},

	// Limits.
	{"cameras:\n" + repeat(1001, "  c%d: {url: a}\n"), "1: cameras: there are 1001, and the limit is 1000"},
	{"actions:\n" + repeat(2001, "  a%d:\n"), "1: actions: there are 2001, and the limit is 2000"},
	{repeat(6000, "k%d: 1\n"), "5001: more than 5000 entries in one section"},
	{"data: " + strings.Repeat("a", 8193), "1: data: is longer than 8192 bytes"},
	{strings.Repeat("a", 201) + ": 1", "1: a key is longer than 200 characters"},
	{strings.Repeat("[", 10_000), "1: nested more than 20 deep"},
	{strings.Repeat("- ", 10_000), "1: nested more than 20 deep"},
	{"a: &a [1]\n" + repeat(30, "k%[1]d: &b [*a, *a]\nl%[1]d: &a [*b, *b]\n"), "18: aliases expand to more than 500000 values"},
}

func TestRefusals(t *testing.T) {
	for _, c := range refusals {
		if _, err := load(t, c.text); fmt.Sprint(err) != "site/c.yaml:"+c.want {
			t.Errorf("%.80q\n got %v\nwant site/c.yaml:%s", c.text, err, c.want)
		}
	}
}

func TestUnreadableFiles(t *testing.T) {
	_, err := load(t, strings.Repeat("#", 4<<20+1))
	equal(t, fmt.Sprint(err), "cannot read the configuration site/c.yaml: it is larger than 4 MiB")
	_, err = config.Load("none.yaml")
	equal(t, fmt.Sprint(err), "cannot read the configuration none.yaml: no such file or directory")
	_, err = config.Load("site")
	equal(t, fmt.Sprint(err), "cannot read the configuration site: is a directory")
}
