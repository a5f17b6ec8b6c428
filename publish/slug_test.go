package publish_test

import (
	"flag"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"tubelet/publish"
)

func TestAnyNameMakesOneToken(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		check(t, seed.Value.Set("1"))
	}
	b := startBroker(t)
	nc := client(t, b.url).Conn()
	sub := must(nc.SubscribeSync("site.a.event.*.*.start"))
	check(t, nc.Flush())
	p := open(t, publish.Options{URL: b.url, Prefix: "site.a"})

	name := rapid.OneOf(rapid.String(), rapid.StringN(500, 900, -1), rapid.StringMatching(`[a-cA-C.*> \t\r\n_-]{0,8}`))
	rapid.Check(t, func(t *rapid.T) {
		e := event(publish.NewID() + ".start")
		e.Camera, e.Action = name.Draw(t, "camera"), name.Draw(t, "action")
		camera, action := publish.Slug(e.Camera), publish.Slug(e.Action)
		if publish.Slug(camera) != camera || !utf8.ValidString(camera) || strings.ContainsFunc(camera, unicode.IsSpace) ||
			strings.Contains(camera, "--") || strings.Trim(camera, "-") != camera {
			t.Fatalf("%q is not a settled slug", camera)
		}
		err := p.Event(e)
		if nameless := camera == "" || action == ""; nameless != (err != nil) {
			t.Fatalf("slugs %q and %q gave error %v", camera, action, err)
		} else if nameless {
			return
		}
		if got, want := must(sub.NextMsg(testTimeout)).Subject, "site.a.event."+camera+"."+action+".start"; got != want {
			t.Fatalf("got subject %q, want %q", got, want)
		}
	})
}
