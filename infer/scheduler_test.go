package infer_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"tubelet/clipper"
	"tubelet/infer"
	"tubelet/video"
)

// slowModel takes a fixed time, on the test's fake clock, for each frame that a view has not seen.
type slowModel struct {
	perFrame time.Duration
	mu       sync.Mutex
	longest  time.Duration
	mixed    bool // some batch had several views
}

type countingView struct {
	last []*video.Frame
	work infer.Work
}

func (v *countingView) Work() infer.Work { return v.work }
func (*slowModel) Input() infer.Input    { return infer.Input{} }
func (*slowModel) Identity() string      { return "" }
func (*slowModel) NewView() infer.View   { return new(countingView) }

func (m *slowModel) Run(jobs []infer.Job) (readings []infer.Reading) {
	var took time.Duration
	for _, j := range jobs {
		v := j.View.(*countingView)
		for _, f := range slices.Compact(slices.Clone(j.Frames)) {
			if !slices.Contains(v.last, f) {
				v.work.Frames++
				took += m.perFrame
			}
		}
		v.last = j.Frames
		readings = append(readings, infer.Reading{Logits: []float32{float32(j.Frames[7].Time.Seconds())}})
	}
	time.Sleep(took)
	m.mu.Lock()
	defer m.mu.Unlock()
	if jobs[0].Frames[7].Time > 10*time.Second {
		m.longest, m.mixed = max(m.longest, took), m.mixed || jobs[0].View != jobs[len(jobs)-1].View
	}
	return readings
}

func whole(crop *video.Crop, frames []*video.Frame) clipper.Clip {
	return clipper.Clip{Frames: frames, Views: []clipper.View{{Crop: crop, Frames: frames}}}
}

const clipsEach = 240

type outcome struct {
	clips int
	last  infer.Result
	delay time.Duration // the longest
}

// play runs views that each bring a clip every pace, in bursts of the given size.
func play(t *testing.T, m *slowModel, views int, live bool, pace time.Duration, burst int) []outcome {
	outcomes := make([]outcome, views)
	synctest.Test(t, func(t *testing.T) {
		s := infer.NewScheduler(m)
		go s.Run(t.Context(), 2)
		var wg sync.WaitGroup
		for v := range views {
			in, out := make(chan clipper.Clip), make(chan infer.Result)
			wg.Go(func() {
				defer close(in)
				time.Sleep(pace * time.Duration(v%5) / 5)
				var frames []*video.Frame
				crop := new(video.Crop)
				for c := range clipsEach {
					if c%burst == 0 {
						time.Sleep(pace * time.Duration(burst))
					}
					for len(frames) < 8+2*c {
						frames = append(frames, &video.Frame{Time: time.Duration(len(frames)) * time.Second / 4, Arrived: time.Now()})
					}
					in <- whole(crop, frames[2*c:])
				}
			})
			wg.Go(func() {
				defer close(out)
				if err := s.Serve(t.Context(), in, live, out); err != nil {
					t.Error(err)
				}
			})
			wg.Go(func() {
				for r := range out {
					o := &outcomes[v]
					if at := r.Clip.Last().Time; r.Readings[0].Logits[0] != float32(at.Seconds()) || o.clips > 0 && at <= o.last.Clip.Last().Time {
						t.Errorf("view %d: a result is out of place", v)
					}
					*o = outcome{o.clips + 1, r, max(o.delay, time.Since(r.Clip.Last().Arrived))}
				}
			})
		}
		wg.Wait()
	})
	return outcomes
}

func TestNothingIsShedWhileThereIsTime(t *testing.T) {
	for name, outcomes := range map[string][]outcome{
		"files":   play(t, &slowModel{perFrame: time.Second}, 5, false, 0, 1),
		"cameras": play(t, &slowModel{perFrame: 10 * time.Millisecond}, 10, true, time.Second/2, 1),
		"bursts":  play(t, &slowModel{perFrame: 10 * time.Millisecond}, 2, true, time.Second/2, 12),
	} {
		for _, o := range outcomes {
			if o.clips != clipsEach || o.last.Shed != 0 || o.last.Work.Frames != 6+2*clipsEach {
				t.Errorf("%s: %d clips, %d frames shed, %+v", name, o.clips, o.last.Shed, o.last.Work)
			}
		}
	}
}

func TestBatchesSpanCamerasWithinTheDeadline(t *testing.T) {
	m := &slowModel{perFrame: 10 * time.Millisecond}
	play(t, m, 40, true, time.Second/2, 1)
	if !m.mixed || m.longest > 120*time.Millisecond {
		t.Errorf("several views in a batch: %t; the longest took %v", m.mixed, m.longest)
	}
}

func TestOverloadShedsEvenlyAndDelayStaysFlat(t *testing.T) {
	var shed []int
	for _, o := range play(t, &slowModel{perFrame: 50 * time.Millisecond}, 30, true, time.Second/2, 1) { // three times too many
		shed = append(shed, o.last.Shed)
		if o.last.Shed+o.last.Work.Frames != 6+2*clipsEach || o.delay > 2500*time.Millisecond {
			t.Errorf("%d frames shed and %d run, with a delay of up to %v", o.last.Shed, o.last.Work.Frames, o.delay)
		}
	}
	if slices.Min(shed) < 300 || slices.Max(shed) > 340 {
		t.Errorf("each should shed two thirds of its frames: %v", shed)
	}
}

func TestAViewThatLeavesDoesNotStopTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := infer.NewScheduler(&slowModel{perFrame: time.Second})
		go s.Run(t.Context(), 1)
		errs := make([]error, 3) // one leaves while running, one while queued, and one stays
		var wg sync.WaitGroup
		for i, timeout := range []time.Duration{time.Second / 2, time.Second / 4, time.Hour} {
			in := make(chan clipper.Clip, 1)
			in <- whole(new(video.Crop), slices.Repeat([]*video.Frame{{}}, 8))
			close(in)
			wg.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), timeout)
				defer cancel()
				errs[i] = s.Serve(ctx, in, true, make(chan infer.Result, 1))
			})
			synctest.Wait()
		}
		if wg.Wait(); !slices.Equal(errs, []error{context.DeadlineExceeded, context.DeadlineExceeded, nil}) {
			t.Error(errs)
		}
	})
}

func TestTheMostUrgentWorkGoesFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := infer.NewScheduler(&slowModel{perFrame: time.Second})
		order := make(chan string, 5)
		do := func(p infer.Priority, name string) {
			_ = s.Do(t.Context(), p, func() { time.Sleep(time.Second); order <- name })
		}
		serve := func(live bool, name string) {
			in := make(chan clipper.Clip, 1)
			in <- whole(new(video.Crop), slices.Repeat([]*video.Frame{{}}, 8))
			close(in)
			_ = s.Serve(t.Context(), in, live, make(chan infer.Result, 1))
			order <- name
		}
		for _, join := range []func(){
			func() { serve(false, "file") },
			func() { do(infer.Background, "index") },
			func() { do(infer.Detection, "detection") },
			func() { serve(true, "camera") },
			func() { do(infer.Confirmation, "confirmation") },
		} {
			go join()
			synctest.Wait()
		}
		go s.Run(t.Context(), 1)
		for _, want := range []string{"confirmation", "camera", "detection", "file", "index"} {
			if got := <-order; got != want {
				t.Errorf("%s ran, and not %s", got, want)
			}
		}
	})
}

func TestAClipNeedsNoView(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := infer.NewScheduler(&slowModel{})
		go s.Run(t.Context(), 1)
		in, out := make(chan clipper.Clip, 1), make(chan infer.Result, 1)
		in <- clipper.Clip{Frames: []*video.Frame{{}}}
		close(in)
		if err := s.Serve(t.Context(), in, true, out); err != nil || len(out) != 1 {
			t.Errorf("%d results, %v", len(out), err)
		}
	})
}

func TestNobodyWaitsForAStoppedScheduler(t *testing.T) {
	s := infer.NewScheduler(&slowModel{})
	ctx, stop := context.WithCancel(t.Context())
	stop()
	s.Run(ctx, 1)
	if err := s.Do(t.Context(), infer.Background, func() {}); !errors.Is(err, infer.ErrStopped) {
		t.Error(err)
	}
}
