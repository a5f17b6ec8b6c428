package tamper_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"tubelet/tamper"
	"tubelet/video"
)

var (
	home      = room(1)
	elsewhere = room(2)
	// hand is smooth and uneven.
	hand = flat(0).with(func(x, y, _ float64) float64 { return 90 + 30*math.Sin(7*x+2*y) + 20*math.Cos(5*y) })
)

// feed gives a camera's frame for each second.
type feed func(second int) *video.Frame

// live shows a picture with sensor noise.
func live(p picture) feed { return noisy(p, 2) }

func noisy(p picture, noise float64) feed {
	return func(second int) *video.Frame { return p.frame(noise, second) }
}

func stuck(p picture) feed {
	return func(int) *video.Frame { return p.frame(2, 9999) }
}

// calm is noise that shows only at keyframes, some seconds apart.
func calm(p picture, keyframes int) feed {
	return func(second int) *video.Frame { return p.frame(0.7, second/keyframes) }
}

func (f feed) withClock() feed {
	return func(second int) *video.Frame {
		frame := f(second)
		stamp(frame, second)
		return frame
	}
}

func (f feed) ignoring(box video.Box) feed {
	return func(second int) *video.Frame {
		frame := f(second)
		box.Paint(frame)
		return frame
	}
}

// camera is a detector with a made-up clock.
type camera struct {
	detector tamper.Detector
	second   int
	// step is the seconds between frames. It defaults to 1.
	step    int
	verdict tamper.Verdict
}

func (c *camera) now() time.Time { return time.Unix(1e9+int64(c.second), 0) }

// play shows a feed for some seconds, and returns each verdict that differs from the one before.
func (c *camera) play(f feed, seconds int) []tamper.Verdict {
	var changes []tamper.Verdict
	end := c.second + seconds
	for c.second < end {
		verdict := c.detector.Add(f(c.second), c.now())
		if verdict != c.verdict {
			changes = append(changes, verdict)
		}
		c.verdict = verdict
		c.second += max(c.step, 1)
	}
	return changes
}

// expect plays a feed, and checks the kinds that the verdict goes through.
func (c *camera) expect(t *testing.T, f feed, seconds int, want ...tamper.Kind) {
	t.Helper()
	from := c.second
	var got []tamper.Kind
	for _, verdict := range c.play(f, seconds) {
		got = append(got, verdict.Kind)
	}
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		t.Fatalf("from %d s to %d s the verdict became %q, want %q", from, c.second, got, want)
	}
}

func TestTamperingIsReportedAndCleared(t *testing.T) {
	for _, test := range []struct {
		name string
		feed feed
		want tamper.Kind
	}{
		{"black", stuck(flat(-20)), tamper.Covered},
		{"white", live(flat(250)), tamper.Covered},
		{"grey with heavy noise", noisy(flat(100), 12), tamper.Covered},
		{"a hand", live(hand), tamper.Covered},
		{"tape on three quarters", live(home.behind(flat(40), video.Box{0, 0, 0.75, 1})), tamper.Covered},
		{"paper on three quarters", live(home.behind(flat(230), video.Box{0, 0.25, 1, 1})), tamper.Covered},
		{"defocus", live(home.blurred(3)), tamper.Blurred},
		{"heavy defocus", live(home.blurred(8)), tamper.Blurred},
		{"another scene", live(elsewhere), tamper.Moved},
		{"a third sideways", live(home.turned(width/3, 0, elsewhere)), tamper.Moved},
		{"a third up", live(home.turned(0, -height/3, elsewhere)), tamper.Moved},
		{"stuck", stuck(home), tamper.Frozen},
	} {
		t.Run(test.name, func(t *testing.T) {
			for _, overlay := range []func(feed) feed{func(f feed) feed { return f }, feed.withClock} {
				var c camera
				c.expect(t, overlay(live(home)), 5)
				onset := c.now()
				c.expect(t, overlay(test.feed), 30, test.want)
				if !c.verdict.Since.Equal(onset) {
					t.Errorf("since %v, want %v", c.verdict.Since, onset)
				}
				c.expect(t, overlay(test.feed), 15)
				c.expect(t, overlay(live(home)), 8, tamper.None)
			}
		})
	}
}

func TestHarmlessChangesAreNotReported(t *testing.T) {
	infrared := home.with(func(x, y, grey float64) float64 {
		vignette := 1 - 1.6*((x-0.5)*(x-0.5)+(y-0.5)*(y-0.5))
		return (60 + 1.2*math.Abs(grey-110)) * vignette
	})
	closeUp := live(home.behind(hand, video.Box{0.05, 0, 0.95, 1}))
	for name, f := range map[string]feed{
		"the light goes off":  noisy(home.dimmed(0.1), 2),
		"light from one side": live(home.with(func(x, _, grey float64) float64 { return grey * (0.1 + x*x) })),
		"infrared":            noisy(infrared, 8),
		"a lorry":             live(home.behind(flat(220), video.Box{0, 0.2, 0.55, 1})),
		"a nudge":             live(home.turned(20, 6, elsewhere)),
		"a calm room":         calm(home, 4),
		"a calm, dark room":   calm(home.behind(flat(-20), video.Box{0, 0, 0.5, 1}), 20).withClock(),
		"a calm room between black bars": func(s int) *video.Frame {
			f := calm(home, 4)(s)
			for y := range height {
				clear(f.Pix[3*y*width:][:3*width/8])
				clear(f.Pix[3*(y+1)*width-3*width/8:][:3*width/8])
			}
			return f
		},
		"a calm room, renewed strip by strip": func(s int) *video.Frame {
			f := home.frame(0.7, s/3)
			renewed := len(f.Pix) * (s % 3) / 3
			copy(f.Pix[:renewed], home.frame(0.7, s/3+1).Pix)
			return f
		},
		"wind": func(s int) *video.Frame {
			return home.turned(s*5%9-4, s*3%7-3, home).frame(2, s)
		},
		"a television": func(s int) *video.Frame {
			return home.behind(elsewhere.turned(s*31%80, 0, hand), video.Box{0.3, 0.2, 0.7, 0.7}).frame(2, s)
		},
		"a person at the lens, now and then": func(s int) *video.Frame {
			if s%20 < 14 {
				return closeUp(s)
			}
			return home.frame(2, s)
		},
		"one small person, and no noise": func(s int) *video.Frame {
			left := 0.3 + 0.03*float64(s%2)
			return home.behind(flat(0), video.Box{left, 0.5, left + 0.02, 0.58}).frame(0, 0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			var c camera
			c.expect(t, live(home), 8)
			c.expect(t, f, 60)
		})
	}
}

func TestDaylightAfterANoisyNight(t *testing.T) {
	for _, gain := range []float64{0.1, 0.3, 1} {
		var c camera
		c.expect(t, noisy(home.dimmed(gain), 8), 30)
		c.expect(t, noisy(home, 1), 30)
	}
}

func TestBlurOfASceneThatIsTexturedAllOver(t *testing.T) {
	tiles := home.with(func(x, y, _ float64) float64 { return 128 + 40*noiseTable[int(x*45)+45*int(y*25)] })
	var c camera
	c.expect(t, live(tiles), 8)
	c.expect(t, live(tiles.dimmed(0.2)), 25)
	c.expect(t, live(tiles.blurred(3)), 30, tamper.Blurred)
}

func TestPassersByAreNoPartOfABareScene(t *testing.T) {
	wall := hand.behind(flat(50), video.Box{0, 0.7, 1, 1})
	var c camera
	c.expect(t, func(s int) *video.Frame {
		left := 0.15 * float64(s%6)
		return wall.behind(home, video.Box{left, 0.1, left + 0.2, 0.9}).frame(2, s)
	}, 30)
	c.expect(t, live(wall), 60)
}

func TestBlindFromTheFirstFrame(t *testing.T) {
	for name, test := range map[string]struct {
		feed feed
		want tamper.Kind
	}{
		"covered":                       {noisy(flat(60), 8).withClock(), tamper.Covered},
		"all the grey of ignored areas": {noisy(flat(0x74), 0), tamper.Covered},
		"frozen":                        {stuck(home).withClock(), tamper.Frozen},
	} {
		t.Run(name, func(t *testing.T) {
			var c camera
			c.expect(t, test.feed, 30, test.want)
			c.expect(t, live(home), 8, tamper.None)
			c.expect(t, live(elsewhere), 30, tamper.Moved)
		})
	}
}

func TestAPoorFirstViewIsReplaced(t *testing.T) {
	for name, test := range map[string]struct {
		feed    feed
		seconds int
	}{
		"the installer's face": {live(elsewhere), 3},
		"a cloth with folds":   {live(elsewhere.blurred(8)), 15},
	} {
		t.Run(name, func(t *testing.T) {
			var c camera
			c.play(test.feed, test.seconds)
			c.expect(t, live(home), 40)
			c.expect(t, live(elsewhere), 30, tamper.Moved)
		})
	}
}

// A constant bit rate rounds a stuck picture anew at each keyframe, and then refines it.
func TestFrozenAtAConstantBitRate(t *testing.T) {
	var c camera
	refined := func(s int) *video.Frame { return home.frame([]float64{1.8, 1, 0.4, 0.1}[s%4], s) }
	c.expect(t, feed(refined).withClock(), 35, tamper.Frozen)
	c.expect(t, calm(home, 4), 10, tamper.None)
}

func TestOnlyAMovedCameraIsAdopted(t *testing.T) {
	c := camera{step: 5}
	c.expect(t, live(home), 10)
	c.expect(t, live(elsewhere), 30, tamper.Moved)
	c.expect(t, live(elsewhere), 3570)
	changes := c.play(live(elsewhere), 60)
	if len(changes) != 2 || changes[0] != (tamper.Verdict{Adopted: true}) || changes[1] != (tamper.Verdict{}) {
		t.Fatalf("after an hour: %v", changes)
	}
	c.expect(t, live(home), 30, tamper.Moved)

	for want, p := range map[tamper.Kind]picture{tamper.Covered: hand, tamper.Blurred: home.blurred(4)} {
		c := camera{step: 20}
		c.expect(t, live(home), 40)
		c.expect(t, live(p), 4000, want)
	}
}

func TestAChangeOfKindKeepsItsBeginning(t *testing.T) {
	var c camera
	c.expect(t, live(home), 8)
	onset := c.now()
	c.expect(t, live(flat(20)), 30, tamper.Covered)
	c.expect(t, live(home), 2)
	c.expect(t, live(elsewhere), 30, tamper.Moved)
	if !c.verdict.Since.Equal(onset) {
		t.Errorf("since %v, want %v", c.verdict.Since, onset)
	}
}

func TestSlowChangeIsFollowed(t *testing.T) {
	c := camera{step: 8}
	for tenth := range 11 {
		refurnished := home.behind(elsewhere, video.Box{0, 0, float64(tenth) / 10, 1})
		c.expect(t, live(refurnished), 240)
	}
}

func TestNudgesAddUp(t *testing.T) {
	c := camera{step: 4}
	for nudge := range 4 {
		c.expect(t, live(home.turned(16*nudge, 0, elsewhere)), 120)
	}
	c.expect(t, live(home.turned(width/3, 0, elsewhere)), 30, tamper.Moved)
}

func TestMostOfThePictureIgnored(t *testing.T) {
	for _, box := range []video.Box{{0, 0, 0.72, 1}, {0, 0.3, 1, 1}} {
		for want, f := range map[tamper.Kind]feed{
			tamper.Covered: live(flat(30)),
			tamper.Blurred: live(home.blurred(4)),
			tamper.Moved:   live(elsewhere),
			tamper.Frozen:  stuck(home),
		} {
			t.Run(fmt.Sprint(want, box), func(t *testing.T) {
				var c camera
				c.expect(t, live(home), 8)
				c.expect(t, calm(home, 4).ignoring(box), 35)
				c.expect(t, f.ignoring(box), 30, want)
			})
		}
	}
}

func TestOnlyASmallWindowIsWatched(t *testing.T) {
	window := func(f feed) feed {
		return f.ignoring(video.Box{0, 0, 0.43, 1}).ignoring(video.Box{0.55, 0, 1, 1}).
			ignoring(video.Box{0, 0, 1, 0.37}).ignoring(video.Box{0, 0.61, 1, 1})
	}
	var c camera
	c.expect(t, window(live(home)), 40)
	c.expect(t, window(live(flat(20))), 30, tamper.Covered)
	c.expect(t, window(live(home)), 8, tamper.None)
}

func TestAGapProvesNothing(t *testing.T) {
	for _, f := range []feed{live(flat(0)), stuck(home)} {
		var c camera
		c.expect(t, live(home), 8)
		c.expect(t, f, 3)
		c.second += 7200
		c.expect(t, f, 3)
		c.second -= 3600
		c.expect(t, live(home), 30)
	}
}

func TestTheSizeMayChange(t *testing.T) {
	resized := func(width, height int) feed {
		return func(s int) *video.Frame { return video.Whole.Resize(home.frame(2, s), width, height) }
	}
	var c camera
	c.expect(t, resized(640, 360), 6)
	c.expect(t, resized(192, 144), 25)
	for _, side := range []int{0, 1, 3} {
		c.play(func(int) *video.Frame {
			return &video.Frame{Width: side, Height: side, Pix: make([]byte, 3*side*side)}
		}, 1)
	}
	c.expect(t, live(home), 25)
}

// BenchmarkAdd takes one second of video for each operation.
func BenchmarkAdd(b *testing.B) {
	for _, test := range []struct {
		name          string
		width, height int
		shown         picture
	}{
		{"224p", 384, 224, home},
		{"1080p", 1920, 1080, home},
		{"224p-moved", 384, 224, elsewhere},
	} {
		b.Run(test.name, func(b *testing.B) {
			var frames []*video.Frame
			for i := range 11 {
				frames = append(frames, video.Whole.Resize(test.shown.frame(2, i), test.width, test.height))
			}
			var c camera
			c.play(live(home), 10)
			at := c.now()
			for i := 0; b.Loop(); i++ {
				c.detector.Add(frames[i%len(frames)], at)
				at = at.Add(time.Second)
				if i%3000 == 0 {
					// Stay short of the hour after which a moved camera is adopted.
					c = camera{}
					c.play(live(home), 6)
					at = c.now()
				}
			}
		})
	}
}
