package site

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"tubelet/event"
	"tubelet/ingest"
	"tubelet/internal/config"
	"tubelet/internal/setup"
	"tubelet/internal/sink"
	"tubelet/video"
	"tubelet/watch"
)

// Camera is a source that is being watched.
type Camera struct {
	*watch.Watcher
	Preview *sink.Preview

	pictures chan []byte // of a browser
	stop     context.CancelCauseFunc
	done     chan struct{}
	err      error // set before done is closed
}

// Push gives a JPEG to a camera whose source is a browser. It is dropped if the camera is behind.
func (c *Camera) Push(jpeg []byte) error {
	if c == nil || c.pictures == nil {
		return errors.New(`that camera takes no pictures; only one whose url is "browser:" does`)
	}
	select {
	case c.pictures <- jpeg:
	default:
	}
	return nil
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// cameras starts and stops a site's sources. Only the owner uses it.
type cameras struct {
	site  *Site
	live  map[string]*Camera
	last  map[string]*Camera // the newest of each name in the configuration, even if it has been stopped
	ended chan struct{}      // signals that a source has

	filesDone chan struct{} // nil until they are started
	filesErr  error         // set before that is closed
}

func newCameras(s *Site) cameras {
	return cameras{site: s, live: map[string]*Camera{}, last: map[string]*Camera{}, ended: make(chan struct{}, 1)}
}

func (cs *cameras) signalEnd() {
	select {
	case cs.ended <- struct{}{}:
	default:
	}
}

func (cs *cameras) allEnded() bool {
	for _, c := range cs.live {
		if !isClosed(c.done) {
			return false
		}
	}
	return isClosed(cs.filesDone)
}

// set changes the live cameras. One that stays as it was goes on, with any new actions. The open events of
// others have ended, for the given reason, when it returns the names of those that are gone.
func (cs *cameras) set(plan *setup.Plan, wanted []config.Camera, reason event.Reason) (gone []string) {
	stopping := cs.live
	cs.live = map[string]*Camera{}
	starting := map[string]*Camera{}
	for _, settings := range wanted {
		old := stopping[settings.Name]
		pictures := browserPictures(settings, old)
		camera := plan.Camera(settings)
		camera.Source.Pictures = pictures
		pipeline, err := plan.Engine.NewPipeline(camera)
		if err != nil { // the plan has bound all its actions, so no camera may be left out for this
			cs.site.fatal = err
			continue
		}
		if old != nil && !isClosed(old.done) && old.Update(pipeline) {
			cs.live[settings.Name] = old
			delete(stopping, settings.Name)
			continue
		}
		c := cs.site.newCamera(pipeline)
		c.pictures = pictures
		cs.live[settings.Name] = c
		starting[settings.Name] = c
	}
	stopAll(stopping, reason)
	for name, c := range starting {
		if last := cs.last[name]; last != nil && reason == event.ReasonReload {
			c.Inherit(last.Watcher)
		}
		cs.last[name] = c
		cs.start(c)
	}
	maps.DeleteFunc(cs.last, func(name string, _ *Camera) bool { return !plan.Config.HasCamera(name) })
	return slices.DeleteFunc(slices.Sorted(maps.Keys(stopping)), func(name string) bool { return cs.live[name] != nil })
}

// browserPictures is nil for any other source. A browser that is sending keeps its channel.
func browserPictures(settings config.Camera, old *Camera) chan []byte {
	if settings.URL != ingest.Browser {
		return nil
	}
	if old != nil && old.pictures != nil {
		return old.pictures
	}
	return make(chan []byte, 2)
}

func (cs *cameras) start(c *Camera) {
	var ctx context.Context
	ctx, c.stop = context.WithCancelCause(context.Background())
	c.done = make(chan struct{})
	go func() {
		c.err = c.Run(ctx)
		close(c.done)
		cs.signalEnd()
	}()
}

func stopAll(cameras map[string]*Camera, reason event.Reason) {
	for _, c := range cameras {
		c.stop(watch.Stop(reason))
	}
	for _, c := range cameras {
		<-c.done
	}
}

// playFiles has a few under way at a time, so that some decode while others are in the model.
func (cs *cameras) playFiles(plan *setup.Plan) {
	cs.filesDone = make(chan struct{})
	go func() {
		var playing errgroup.Group
		playing.SetLimit(2 * plan.Engine.Lanes)
		errs := make([]error, len(plan.Config.Cameras))
		for i, settings := range plan.Config.Cameras {
			if setup.Source(settings).Live() || cs.site.life.Err() != nil {
				continue
			}
			playing.Go(func() error {
				errs[i] = cs.site.playFile(plan, settings)
				return nil
			})
		}
		_ = playing.Wait() // errs has them all
		cs.filesErr = errors.Join(errs...)
		close(cs.filesDone)
		cs.signalEnd()
	}()
}

// afterFiles calls do, on another goroutine, once no file is being played.
func (cs *cameras) afterFiles(do func()) {
	go func() {
		<-cs.filesDone
		do()
	}()
}

// close returns the errors of the sources that failed. The site's life must have ended.
func (cs *cameras) close(reason event.Reason) (err error) {
	stopAll(cs.live, reason)
	for _, name := range slices.Sorted(maps.Keys(cs.live)) {
		err = errors.Join(err, cs.live[name].err)
	}
	if cs.filesDone != nil {
		<-cs.filesDone
	}
	return errors.Join(err, cs.filesErr)
}

func (s *Site) playFile(plan *setup.Plan, settings config.Camera) error {
	pipeline, err := plan.Pipeline(settings)
	if err != nil {
		return err
	}
	return s.newCamera(pipeline).Run(s.life)
}

// newCamera joins a pipeline to the sinks.
func (s *Site) newCamera(pipeline *watch.Pipeline) *Camera {
	c := new(Camera)
	feed := s.sinks.NewFeed(func() *watch.Pipeline { return c.Pipeline() })
	onlyFiles := s.State().DataDir == ""
	c.Preview = &feed.Preview
	c.Watcher = pipeline.NewWatcher(watch.Hooks{
		OnConnect: feed.OnConnect, OnPacket: feed.OnPacket, OnDisconnect: feed.OnDisconnect, OnStatus: s.publishStatus,
		OnEvent: func(e event.Event, frame *video.Frame) {
			feed.OnEvent(e, frame)
			if onlyFiles { // what is printed is then the result, and a file can wait for its reader
				s.sinks.Flush(s.life)
			}
		},
		OnClip: func(j watch.Judgement) {
			feed.OnClip(j)
			if s.options.Console != nil {
				s.options.Console.CountClip(j.Report)
			}
			if s.options.OnClip != nil {
				s.options.OnClip(pipeline.Camera.Source.Name, j.Report)
			}
		},
		Paused: func() bool { return !s.State().owns() },
	})
	return c
}

// publishStatus may be called from any goroutine.
func (s *Site) publishStatus(status event.Status) {
	if !s.State().owns() {
		return
	}
	status.Worker = s.options.Worker
	status.At = time.Now()
	watch.LogStatus(s.log, status)
	s.sinks.Status(status)
}
