package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/pion/rtp"

	"tubelet/internal/notify"
	"tubelet/internal/site"
	"tubelet/internal/testcam"
)

const (
	// unjudgedLimit is how long a camera may go without a judged clip and not be reported in /health.
	unjudgedLimit = 20 * time.Second
	// outageLimit is how long it may be blind before the target is told.
	outageLimit = time.Minute
)

// blindServer has cameras that send video, which is of no use.
type blindServer struct{ kind, address string }

func addressOf(s *testcam.Server) string { return fmt.Sprint("127.0.0.1:", s.Port()) }

func blindServers(t *testing.T) (servers []blindServer) {
	const clock = "null[room];testsrc=s=96x16:r=15[clock];[room][clock]overlay=6:6:shortest=1"
	for _, c := range [][2]string{
		{"covered", "drawbox=c=0x181818:t=fill," + sensorNoise}, {"blurred", "gblur=sigma=4," + sensorNoise},
		{"turned away", "hflip,vflip," + sensorNoise}, {"frozen", clock},
	} {
		servers = append(servers, blindServer{c[0], addressOf(serve(t, room(t, c[1]), testcam.Options{}))})
	}
	lossy := testcam.Faults{Alter: func(frame int, _ *rtp.Header) bool { return frame%15 != 1 }}
	return append(servers, blindServer{"lossy", addressOf(serve(t, room(t, redAtFirst), testcam.Options{Faults: lossy}))})
}

// blinding is a spell in which a camera is blind. It goes on for a while after the target has been told.
type blinding struct {
	kind  string
	began time.Time
	told  bool
}

// blind takes each kind in turn, on a camera that is sound and whose last outage is over.
func (s *soak) blind() {
	cameras := s.report().Cameras
	for _, n := range s.random.Perm(soakCameras) {
		name := cameraName(n)
		if _, broken := s.mends[name]; broken || cameras[name].Blind() || s.inbox.last(name).Type == notify.Outage {
			continue
		}
		server := s.blinded[s.faults["blinding"]%len(s.blinded)]
		s.faults["blinding"]++
		s.cameras[n].plug(server.address)
		s.blindings[n] = &blinding{kind: server.kind, began: time.Now()}
		s.mends[name] = mend{time.Now().Add(time.Hour), func() {
			s.cameras[n].plug(s.sound)
			delete(s.blindings, n)
		}}
		return
	}
}

// checkJudgedOrReported holds the rule that whoever believes a camera to be watched is right, or is told.
func (s *soak) checkJudgedOrReported(r site.Report) {
	for n := range soakCameras {
		name := cameraName(n)
		h := r.Cameras[name]
		if h.Clips != s.clips[n] || h.Blind() {
			s.judged[n] = time.Now()
		}
		if time.Since(s.judged[n]) > unjudgedLimit {
			s.Fatalf("%s is neither judged nor reported: %+v", name, h)
		}
		if b := s.blindings[n]; b != nil {
			s.checkBlinding(name, b, r)
		}
	}
}

func (s *soak) checkBlinding(name string, b *blinding, r site.Report) {
	notice := s.inbox.last(name)
	h := r.Cameras[name]
	switch {
	case b.told && notice.Type != notify.Outage:
		s.Fatalf("%s is still %s, and the target was told: %s", name, b.kind, notice.Text)
	case !b.told && notice.Type == notify.Outage && h.Blind():
		b.told = true
		s.slowestReport = max(s.slowestReport, notice.At.Sub(b.began))
		stays := time.Duration(s.random.Float64() * float64(min(*soakFor/50, time.Minute)))
		s.mends[name] = mend{time.Now().Add(stays), s.mends[name].do}
	}
	// A blocked webhook delays a notice, so that it is judged by its own time.
	if s.slowestReport > outageLimit || !b.told && time.Since(b.began) > outageLimit+30*time.Second {
		s.Fatalf("%s has been %s for %v: %+v, and the last notice was %+v", name, b.kind, time.Since(b.began), h, notice)
	}
}

// auditOutages checks that each outage was told once, and its recovery once. A notice that was tried again may come twice.
func (s *soak) auditOutages() {
	last := map[string]notify.Notice{}
	outages := 0
	for _, n := range s.inbox.all() {
		before := last[n.Camera]
		if n.Camera == "" || n.Type != notify.Outage && n.Type != notify.Recovery || n == before {
			continue
		}
		if (n.Type == notify.Recovery) != (before.Type == notify.Outage) {
			s.Errorf("%q came after %q", n.Text, before.Text)
		}
		if n.Type == notify.Outage {
			outages++
		}
		last[n.Camera] = n
	}
	s.Logf("%d outages of cameras", outages)
	if outages < s.faults["blinding"] {
		s.Errorf("%d outages for %d blinded cameras", outages, s.faults["blinding"])
	}
}
