package sink

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"tubelet/event"
	"tubelet/ingest"
	"tubelet/internal/evidence"
	"tubelet/internal/fakemodel"
	"tubelet/publish"
	"tubelet/video"
	"tubelet/watch"
)

var silent = slog.New(slog.DiscardHandler)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// connected returns sinks that keep evidence and have no server, and the feed of a camera.
func connected(t *testing.T, o Options) (*Sinks, *Feed) {
	publisher, err := publish.Open(t.Context(), publish.Options{Logger: silent})
	must(t, err)
	o.Log = silent
	s := New(publisher, o)
	store, err := evidence.Open(t.Context(), t.TempDir(), time.Hour, 1<<30, silent)
	must(t, err)
	s.Evidence.Configure(EvidenceSettings{Store: store, Link: func(name string) string { return "link/" + name }})

	engine := watch.NewEngine(fakemodel.Model{}, 1)
	pipeline, err := engine.NewPipeline(watch.Camera{})
	must(t, err)
	feed := s.NewFeed(func() *watch.Pipeline { return pipeline })
	feed.OnConnect(ingest.Track{Codec: ingest.MJPEG, Width: 1, Height: 1})
	t.Cleanup(func() {
		feed.OnDisconnect()
		must(t, s.Close())
		engine.Close()
	})
	return s, feed
}

// raise sends an event with some updates.
func raise(feed *Feed, updates int) {
	frame := &video.Frame{Width: 1, Height: 1, Pix: make([]byte, 3)}
	e := event.Event{ID: event.NewID(), Type: event.Start, Camera: "hall", Action: "fall"}
	feed.OnEvent(e, frame)
	for e.Type, e.Seq = event.Update, 1; e.Seq <= updates; e.Seq++ {
		feed.OnEvent(e, frame)
	}
	e.Type = event.End
	feed.OnEvent(e, frame)
}

func TestEveryMessageLinksToEvidenceThatExists(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var printed []event.Event
		s, feed := connected(t, Options{Print: func(e event.Event) { printed = append(printed, e) }})
		raise(feed, 1)
		s.Flush(t.Context())
		files, _ := os.ReadDir(s.Evidence.Store().Dir)
		for _, e := range printed {
			if len(files) != 2 || e.Snapshot != "link/"+files[0].Name() || e.Clip != "link/"+files[1].Name() {
				t.Errorf("%+v, with the files %v", e, files)
			}
		}
		if open := feed.Preview.Sight().Open; len(printed) != 3 || len(open) > 0 {
			t.Errorf("%d messages, and %d events left open", len(printed), len(open))
		}
	})
}

func TestAHungPrinterLosesOnlyItsOwnUpdates(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hung := make(chan struct{})
		var heard, printedEnds atomic.Int64
		s, feed := connected(t, Options{
			Listeners: map[string]func(event.Event){"other": func(event.Event) { heard.Add(1) }},
			Print: func(e event.Event) {
				<-hung
				if e.Type == event.End {
					printedEnds.Add(1)
				}
			},
		})
		for range 20 {
			raise(feed, 98)
			synctest.Wait()
		}
		fault, _ := s.DiskFault()
		if stats := s.Stats(); heard.Load() != 2000 || stats["stdout"].Shed != 999 || stats["nats"].Waiting+stats["nats"].Shed > 0 || fault != "" {
			t.Errorf("%d heard, %+v, %s", heard.Load(), stats, fault)
		}
		close(hung)
		s.Flush(t.Context())
		if printedEnds.Load() != 20 {
			t.Errorf("%d ends were printed", printedEnds.Load())
		}
	})
}

func TestAHungDiskDelaysOneAlarmALittleAndIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		heard := make(chan string, 10)
		s, feed := connected(t, Options{Listeners: map[string]func(event.Event){"other": func(e event.Event) {
			if e.Type == event.Start {
				heard <- fmt.Sprint(time.Since(began), e.Snapshot)
			}
		}}})
		s.Evidence.queue.Push(func() { time.Sleep(time.Minute) })
		raise(feed, 0)
		raise(feed, 0)
		if first, second := <-heard, <-heard; first != "2s" || second != "2s" {
			t.Errorf("the starts came at %s and %s", first, second)
		}
		time.Sleep(hung)
		if fault, since := s.DiskFault(); fault == "" || !since.Equal(began) {
			t.Errorf("%q since %v", fault, since)
		}
		time.Sleep(time.Minute)
		if fault, _ := s.DiskFault(); fault != "" {
			t.Error(fault)
		}
	})
}

func TestALogThatIsNotReadSaysWhatItLeftOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out, in := io.Pipe()
		log := NewLog(in)
		for n := range printQueueSize + 11 {
			_, _ = fmt.Fprintln(log, n)
			synctest.Wait()
		}
		go func() {
			log.Close()
			_ = in.Close()
		}()
		var text bytes.Buffer
		_, _ = text.ReadFrom(out)
		if want := "0\n10 lines are left out here, as the log was not being read.\n11\n"; !strings.HasPrefix(text.String(), want) {
			t.Errorf("%.100q", &text)
		}
	})
}
