package watch

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"tubelet/decode"
	"tubelet/event"
	"tubelet/infer/action"
	"tubelet/ingest"
	"tubelet/internal/fakemodel"
	"tubelet/tamper"
	"tubelet/video"
)

// What a fake camera can do in a frame's time.
const (
	calm      = '.' // show a room
	red       = 'r' // show it with red in the middle
	turned    = 't' // show another room
	covered   = 'c' // show black
	repeat    = '=' // show the last picture again
	repeatKey = 'K' // do so in a keyframe
	lost      = 'x' // lose the picture
	garbled   = 'g' // send one that decodes to nothing
	quiet     = ' ' // send nothing
)

// rig is a watcher of a fake camera, on the test's fake clock.
type rig struct {
	*Watcher
	began time.Time
	stop  context.CancelCauseFunc
	ended chan error
	// script says what the camera does at some second, in its n-th connection.
	script func(second, connection int) byte

	mu       sync.Mutex
	statuses []string
	events   []string
}

func newPipeline(t *testing.T, e *Engine, c Camera, names ...string) *Pipeline {
	t.Helper()
	c.Source = ingest.Source{Name: "hall", URL: "rtsp://127.0.0.1/", Timeout: c.Source.Timeout}
	for _, name := range names {
		c.Actions = append(c.Actions, action.Action{Name: name})
	}
	p, err := e.NewPipeline(c)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func newRig(t *testing.T, model fakemodel.Model, c Camera, script func(second, connection int) byte) *rig {
	engine := NewEngine(model, 1)
	r := &rig{began: time.Now(), ended: make(chan error, 1), script: script}
	r.Watcher = newPipeline(t, engine, c, "red").NewWatcher(Hooks{
		OnStatus: func(s event.Status) { r.note(&r.statuses, string(s.State), s.Reason) },
		OnEvent: func(e event.Event, _ *video.Frame) {
			if e.Type != event.Update {
				r.note(&r.events, e.Action, string(e.Type), string(e.Reason))
			}
		},
	})
	r.connect, r.decode = r.fakeConnect, fakeDecode
	var ctx context.Context
	ctx, r.stop = context.WithCancelCause(context.Background())
	go func() { r.ended <- r.Run(ctx); close(r.ended) }()
	t.Cleanup(func() {
		r.stop(nil)
		<-r.ended
		engine.Close()
	})
	return r
}

func (r *rig) second() int { return int(time.Since(r.began).Seconds()) }

func (r *rig) note(list *[]string, words ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = append(*list, strings.TrimSpace(fmt.Sprint(r.second(), " ", strings.Join(words, " "))))
}

// expect waits until some second.
func (r *rig) expect(t *testing.T, second int, list *[]string, want ...string) {
	t.Helper()
	time.Sleep(time.Until(r.began.Add(time.Duration(second) * time.Second)))
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(*list, want) {
		t.Errorf("got  %q\nwant %q", *list, want)
	}
}

func (r *rig) fakeConnect(ctx context.Context, _ ingest.Source, play func(context.Context, *ingest.Session) error, report func(ingest.Status)) error {
	for n := 0; ; n++ {
		packets := make(chan ingest.Packet, 256)
		session := &ingest.Session{Packets: packets}
		link, drop := context.WithCancel(ctx)
		go r.send(link, n, session, packets)
		report(ingest.Status{State: ingest.Online, Reason: ingest.Connected})
		err := play(ctx, session)
		drop()
		if ctx.Err() != nil {
			return nil
		}
		if !errors.Is(err, ingest.ErrStalled) {
			return err
		}
		report(ingest.Status{State: ingest.Offline, Reason: ingest.Stalled})
	}
}

// send keeps clear of whole seconds, so that the order of things is certain.
func (r *rig) send(ctx context.Context, connection int, s *ingest.Session, out chan<- ingest.Packet) {
	began := time.Now()
	for wait := time.Second / 8; ; wait = time.Second / 4 {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
		switch what := r.script(r.second(), connection); what {
		case quiet:
		case lost:
			s.Damaged.Add(1)
		default:
			out <- ingest.Packet{Units: [][]byte{{what}}, Time: time.Since(began), Arrived: time.Now(), Key: what != repeat}
		}
	}
}

func fakeDecode(ctx context.Context, s *ingest.Session, _ decode.Options, out chan<- video.Frame) error {
	noise := rand.New(rand.NewPCG(1, 1))
	var f video.Frame
	for p := range s.Packets {
		switch what := p.Units[0][0]; what {
		case garbled:
			continue
		case repeat, repeatKey:
		default:
			f = picture(what, noise)
		}
		f.Time, f.Arrived = p.Time, p.Arrived
		select {
		case out <- f:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

func picture(what byte, noise *rand.Rand) video.Frame {
	const width, height = 192, 112
	f := video.Frame{Width: width, Height: height, Pix: make([]byte, 3*width*height)}
	for i := 0; i < width*height && what != covered; i++ {
		x, y := i%width, i/width
		if what == turned {
			x, y = x+y, 300+y-x
		}
		level := byte(40 + (x/9*37+y/7*91+x/9*(y/7)*13)%160 + noise.IntN(12))
		copy(f.Pix[3*i:], []byte{level, level, level})
		if what == red && x/32 >= 2 && x/32 <= 3 && y/28 >= 1 && y/28 <= 2 {
			copy(f.Pix[3*i:], []byte{255, 0, 0})
		}
	}
	return f
}

// between does something from one second up to another, and is otherwise calm.
func between(from, to int, what byte) func(int, int) byte {
	return func(second, _ int) byte {
		if second >= from && second < to {
			return what
		}
		return calm
	}
}

const online = "0 online connected"

func TestAnActionIsOneEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, fakemodel.Model{}, Camera{}, between(10, 15, red))
		r.expect(t, 90, &r.events, "11 red start", "17 red end ended")
		r.expect(t, 90, &r.statuses, online)
		if h := r.Health(); h.Blind() || h.Clips != 177 {
			t.Errorf("%+v", h)
		}
	})
}

func TestOtherActionsAreTakenWithoutABreak(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, fakemodel.Model{}, Camera{}, between(0, 100, red))
		engine := r.Pipeline().Engine
		r.expect(t, 5, &r.events, "2 red start")
		if r.Update(newPipeline(t, engine, Camera{Zoom: true}, "red")) || !r.Update(newPipeline(t, engine, Camera{}, "green", "red")) {
			t.Error("only a change of actions alone is to be taken")
		}
		r.expect(t, 10, &r.events, "2 red start")
		r.Update(newPipeline(t, engine, Camera{}, "green"))
		r.expect(t, 15, &r.events, "2 red start", "10 red end reload")
	})
}

func TestEventsEndWithTheCauseOfAStop(t *testing.T) {
	for want, cause := range map[string]error{"shutdown": nil, "handover": Stop(event.ReasonHandover)} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, fakemodel.Model{}, Camera{}, between(0, 100, red))
			time.Sleep(5 * time.Second)
			r.stop(cause)
			r.expect(t, 6, &r.events, "2 red start", "5 red end "+want)
			if h := r.Health(); !h.Blind() {
				t.Errorf("a stopped camera is %+v", h)
			}
		})
	}
}

func TestAStreamThatLostItsOnlyKeyframeIsRenewed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, fakemodel.Model{}, Camera{}, func(second, connection int) byte {
			if connection == 0 && second >= 10 {
				return lost
			}
			return calm
		})
		r.expect(t, 17, &r.statuses, online, "15 degraded stalled")
		if h := r.Health(); !h.Blind() || h.BlindSince.Sub(r.began) > 10*time.Second {
			t.Errorf("%+v", h)
		}
		r.expect(t, 60, &r.statuses, online, "15 degraded stalled", "19 offline stalled", "19 degraded stalled", "20 online connected")
	})
}

// Nothing is counted as lost here, and each new connection looks sound at first.
func TestACameraStaysBlindUntilAClipIsJudged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, fakemodel.Model{}, Camera{}, between(10, 100, garbled))
		time.Sleep(17 * time.Second)
		for r.second() < 100 {
			if h := r.Health(); h.State == event.Online || !h.Blind() || h.BlindSince.Sub(r.began) > 10*time.Second {
				t.Fatalf("at %d s: %+v", r.second(), h)
			}
			time.Sleep(time.Second / 3)
		}
		time.Sleep(5 * time.Second)
		if h := r.Health(); h.Blind() {
			t.Errorf("%+v", h)
		}
	})
}

func TestAHungModelIsReportedAndTheConnectionKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		hang := func() {
			if time.Since(began) > 10*time.Second {
				time.Sleep(time.Until(began.Add(40*time.Second + time.Second/16)))
			}
		}
		r := newRig(t, fakemodel.Model{Before: hang}, Camera{}, between(0, 0, calm))
		r.expect(t, 60, &r.statuses, online, "15 degraded stalled", "40 online connected", "45 degraded shedding", "50 online connected")
	})
}

func TestOnlyHeavySheddingIsBlindness(t *testing.T) {
	for perBatch, blind := range map[time.Duration]bool{800 * time.Millisecond: false, 3 * time.Second: true} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, fakemodel.Model{Before: func() { time.Sleep(perBatch) }}, Camera{}, between(0, 0, calm))
			time.Sleep(time.Minute)
			if h := r.Health(); h.Blind() != blind || blind && h.Reason != Shedding {
				t.Errorf("at %v a batch: %+v", perBatch, h)
			}
			r.stop(nil)
			time.Sleep(perBatch)
		})
	}
}

func TestACameraThatSendsNothingWhileAllIsStillIsSound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, fakemodel.Model{}, Camera{Source: ingest.Source{Timeout: time.Hour}}, between(10, 100, quiet))
		r.expect(t, 120, &r.statuses, online)
	})
}

func TestACameraThatGivesTooFewPicturesIsBlind(t *testing.T) {
	for every, want := range map[int][]string{1: {online}, 5: {online, "20 degraded slow"}} {
		synctest.Test(t, func(t *testing.T) {
			sent := -every
			r := newRig(t, fakemodel.Model{}, Camera{}, func(second, _ int) byte {
				if second < sent+every {
					return quiet
				}
				sent = second
				return calm
			})
			r.expect(t, 70, &r.statuses, want...)
		})
	}
}

func TestACoveredLensIsBlindUnlessThatIsUsual(t *testing.T) {
	for _, ignored := range [][]tamper.Kind{nil, {tamper.Covered, tamper.Frozen}} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, fakemodel.Model{}, Camera{IgnoreTamper: ignored}, between(20, 100, covered))
			time.Sleep(65 * time.Second)
			h := r.Health()
			if reported := h.Reason == "covered" && h.Blind() && h.BlindSince.Sub(r.began) < 25*time.Second; reported != (ignored == nil) {
				t.Errorf("ignoring %v: %+v", ignored, h)
			}
			time.Sleep(time.Minute)
			if h := r.Health(); h.Blind() {
				t.Errorf("uncovered: %+v", h)
			}
		})
	}
}

func TestWhatIsUsualHidesNoFrozenPicture(t *testing.T) {
	for usual, before := range map[tamper.Kind]byte{tamper.Moved: turned, tamper.Covered: calm} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, fakemodel.Model{}, Camera{IgnoreTamper: []tamper.Kind{usual}}, func(second, _ int) byte {
				switch {
				case second < 20:
					return calm
				case second < 60:
					return before
				}
				return repeatKey
			})
			r.expect(t, 100, &r.statuses, online, "85 degraded frozen")
		})
	}
}

func TestACameraThatIsTurnedAwayStaysSoUnderNewSettings(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		old := newRig(t, fakemodel.Model{}, Camera{}, between(20, 100, turned))
		old.expect(t, 60, &old.statuses, online, "39 degraded moved")
		old.stop(nil)
		<-old.ended
		next := old.Pipeline().NewWatcher(Hooks{})
		next.Inherit(old.Watcher)
		next.connect, next.decode = old.fakeConnect, fakeDecode
		go next.Run(t.Context()) //nolint:errcheck // it ends with the test
		time.Sleep(20 * time.Second)
		if h := next.Health(); h.Reason != "moved" {
			t.Errorf("%+v", h)
		}
	})
}

func TestAStillPictureIsFrozenOnlyIfKeyframesRepeatIt(t *testing.T) {
	for name, c := range map[string]struct {
		every    int
		keyframe byte
		want     []string
	}{
		"calm, with rare keyframes": {40, calm, []string{online}},
		"stuck":                     {2, repeatKey, []string{online, "27 degraded frozen"}},
		"stuck, with no keyframes":  {1000, repeatKey, []string{online, "122 degraded frozen"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				keyed := 0 // the last second that had its keyframe
				r := newRig(t, fakemodel.Model{}, Camera{}, func(second, _ int) byte {
					switch {
					case second == 0:
						return calm
					case second%c.every == 0 && second > keyed:
						keyed = second
						return c.keyframe
					}
					return repeat
				})
				r.expect(t, 150, &r.statuses, c.want...)
			})
		})
	}
}
