package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"tubelet/event"
	"tubelet/internal/site"
	"tubelet/internal/testcam"
	"tubelet/watch"
)

var (
	soakFor  = flag.Duration("soak", 50*time.Second, "how long TestSoak makes faults")
	soakSeed = flag.Uint64("seed", 1, "the seed of TestSoak's faults")
)

const soakCameras = 16

// soak is a site under faults. One goroutine makes them, mends them and watches.
type soak struct {
	*testing.T
	random       *rand.Rand
	args         []string
	web          string
	config, data string

	sound                string // the address of the cameras' server
	blinded              []blindServer
	hookCable, mqttCable *cable
	hook                 string
	inbox                *inbox
	reloads              int

	cameras     []*cable
	brokerCable *cable
	broker      *server.Server
	options     server.Options
	program     *running
	printed     string // by all programs that have ended

	mends         map[string]mend   // by what is broken
	returned      []time.Time       // when each camera was last free of faults, until it is watched again
	judged        []time.Time       // when each was last judged or reported
	blindings     map[int]*blinding // by camera
	slowestReport time.Duration
	deck          []fault // those still to be dealt in this round
	clips         []int
	slowest       time.Duration
	faults        map[string]int
}

type mend struct {
	at time.Time
	do func()
}

type usage struct{ MemoryMB, FFmpegMB, Goroutines, Descriptors, Children int }

// TestSoak kills the program only in the first third, so that one process lives through the rest
// and can show a leak.
func TestSoak(t *testing.T) {
	s := newSoak(t)
	pace := min(max(*soakFor/700, time.Second), 5*time.Second)
	s.torment(*soakFor/3, pace, true)
	before := s.settle()
	s.inbox.clear()
	s.torment(*soakFor-*soakFor/3, pace, false)
	for s.faults["blinding"] < len(s.blinded) { // no camera was sound enough so far
		s.blind()
		s.observe(time.Second)
	}
	after := s.settle()
	t.Logf("faults %v; slowest return %v; slowest outage of a blinded camera %v; usage %+v, then %+v",
		s.faults, s.slowest.Round(100*time.Millisecond), s.slowestReport.Round(100*time.Millisecond), before, after)
	// A clip that is being written holds a goroutine and a file.
	if after.Children != soakCameras || after.Goroutines > before.Goroutines+soakCameras+4 ||
		after.Descriptors > before.Descriptors+soakCameras+4 || 4*after.MemoryMB > 5*before.MemoryMB {
		t.Error("usage grew")
	}
	must(t, s.program.Process.Signal(syscall.SIGTERM))
	must(t, s.program.Wait())
	s.audit()
}

func newSoak(t *testing.T) *soak {
	s := &soak{
		T: t, random: rand.New(rand.NewPCG(*soakSeed, 0)), web: freeAddress(t), mends: map[string]mend{}, faults: map[string]int{},
		returned: make([]time.Time, soakCameras), clips: make([]int, soakCameras),
		judged: make([]time.Time, soakCameras), blindings: map[int]*blinding{}, config: write(t, "soak.yaml", ""), data: t.TempDir(),
		sound: addressOf(serve(t, room(t, redAtFirst), testcam.Options{})), blinded: blindServers(t),
		options: server.Options{Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: t.TempDir(), NoSigs: true},
	}
	s.startBroker()
	t.Cleanup(func() { s.broker.Shutdown() })
	s.options.Port, s.brokerCable = s.broker.Addr().(*net.TCPAddr).Port, newCable(t, s.broker.Addr().String())

	// With so short a duplicate window, the broker hides no doubled message.
	conn, err := nats.Connect(s.broker.ClientURL())
	must(t, err)
	defer conn.Close()
	js, _ := jetstream.New(conn)
	_, err = js.CreateStream(t.Context(), jetstream.StreamConfig{
		Name: "TUBELET", Subjects: []string{"tubelet.event.>", "tubelet.camera.*.status"}, Duplicates: 100 * time.Millisecond,
	})
	must(t, err)

	for range soakCameras {
		s.cameras = append(s.cameras, newCable(t, s.sound))
	}
	s.hook, s.inbox = newInbox(t)
	s.hookCable = newCable(t, strings.TrimPrefix(s.hook, "http://"))
	mqtt := freeAddress(t)
	mosquitto(t, mqtt)
	s.mqttCable = newCable(t, mqtt)
	s.save()
	s.args = []string{"--json", "--config", s.config, "--data", s.data, "--nats", s.brokerCable.Addr().String(), "--listen", s.web}
	s.startProgram()
	s.settle()
	return s
}

func (s *soak) startBroker() {
	var err error
	s.broker, err = server.NewServer(s.options.Clone())
	must(s.T, err)
	s.broker.Start()
	if !s.broker.ReadyForConnections(time.Minute) {
		s.Fatal("the broker did not start")
	}
}

func (s *soak) startProgram() {
	for n := range soakCameras {
		s.returned[n], s.judged[n], s.clips[n] = time.Now(), time.Now(), 0
	}
	s.program = startLive(s.T, s.args...)
}

func (s *soak) torment(length, pace time.Duration, kills bool) {
	for end, n := time.Now().Add(length), 0; time.Now().Before(end); n++ {
		if kills && n%10 == 5 {
			s.killProgram()
		} else if !kills && (n < len(s.blinded) || n%8 == 0) {
			s.blind()
		}
		s.breakSomething()
		s.observe(time.Duration((0.5 + s.random.Float64()) * float64(pace)))
	}
}

func (s *soak) killProgram() {
	s.faults["SIGKILL"]++
	for _, part := range []string{"stdout", "log", "file", "disk"} { // a crash on a full disk does lose messages
		s.mend(part)
	}
	eventually(s.T, func() bool { return s.report().Disk == "" }, s.program.log.String)
	orphans := children(s.program.Process.Pid)
	must(s.T, s.program.Process.Kill())
	_ = s.program.Wait()
	s.printed += s.program.out.String()
	s.startProgram()
	if orphans = slices.DeleteFunc(orphans, func(pid int) bool { return residentMB(pid) == 0 }); len(orphans) > 0 {
		s.Errorf("%d FFmpeg children outlived the program", len(orphans))
	}
}

func (s *soak) mend(part string) {
	if m, broken := s.mends[part]; broken {
		m.do()
		delete(s.mends, part)
	}
}

func (s *soak) report() (r site.Report) {
	must(s.T, json.Unmarshal(get(s.T, "http://"+s.web+"/health"), &r))
	return r
}

// observe mends what is due, and notes how long any whole camera goes without a clip being judged.
// A fault of FFmpeg's is the program's to mend, so that time counts too.
func (s *soak) observe(length time.Duration) {
	for end := time.Now().Add(length); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		for part, m := range s.mends {
			if time.Now().After(m.at) {
				s.mend(part)
			}
		}
		report := s.report()
		cameras := report.Cameras
		s.checkJudgedOrReported(report)
		for n := range soakCameras {
			name := fmt.Sprint("c", n)
			if _, broken := s.mends[name]; broken || cameras[name].Clips != s.clips[n] {
				s.returned[n], s.clips[n] = time.Now(), cameras[name].Clips
			}
			if s.slowest = max(s.slowest, time.Since(s.returned[n])); s.slowest > time.Minute {
				s.Fatalf("%s has not come back: %+v", name, cameras[name])
			}
		}
	}
}

// settle waits until all is mended and delivered, and returns the least usage over some seconds.
func (s *soak) settle() usage {
	calm := func() bool {
		r := s.report()
		// Other tests share the machine, and may crowd the model for as long as they run.
		maps.DeleteFunc(r.Cameras, func(_ string, h watch.Health) bool { return h.Reason == watch.Shedding })
		return len(s.mends) == 0 && r.Config == "" && r.Healthy() && r.Outbox == 0 &&
			!slices.ContainsFunc(s.returned, func(t time.Time) bool { return time.Since(t) > 1500*time.Millisecond })
	}
	var samples []usage
	for start := time.Now(); len(samples) < 8; s.observe(time.Second / 2) {
		if time.Since(start) > 2*time.Minute {
			s.Fatalf("it does not settle: %+v", s.report())
		}
		if !calm() {
			samples = nil
			continue
		}
		pid := s.program.Process.Pid
		files, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
		u := usage{residentMB(pid), 0, s.report().Goroutines, len(files), len(children(pid))}
		for _, child := range children(pid) {
			u.FFmpegMB += residentMB(child)
		}
		samples = append(samples, u)
	}
	return slices.MinFunc(samples, func(a, b usage) int { return a.Goroutines - b.Goroutines })
}

// audit holds the stream against itself, and against what the programs printed.
func (s *soak) audit() {
	lives, reasons := map[string][]event.Event{}, map[event.Reason]int{}
	for _, e := range lines[event.Event](s.T, "events", "--replay", "--nats", s.broker.ClientURL()) {
		lives[e.ID] = append(lives[e.ID], e)
	}
	for id, life := range lives {
		last := len(life) - 1
		reasons[life[last].Reason]++
		for i, e := range life {
			if (e.Type == event.Start) != (i == 0) || (e.Type == event.End) != (i == last) || e.Seq != i {
				s.Errorf("event %s: message %d of %d is %s %d", id, i, len(life), e.Type, e.Seq)
			}
		}
	}
	for line := range strings.Lines(s.printed + s.program.out.String()) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var e event.Event
		must(s.T, json.Unmarshal([]byte(line), &e))
		if !slices.Contains(lives[e.ID], e) {
			s.Errorf("lost: %s", line)
		}
	}
	s.auditOutages()
	s.Logf("%d events, ended by %v", len(lives), reasons)
	if reasons[event.ReasonEnded] == 0 || reasons[event.ReasonCameraLost] == 0 || reasons[event.ReasonRestart] == 0 {
		s.Error("the faults did not meet any open events")
	}
}
