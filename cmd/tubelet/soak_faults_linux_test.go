package main

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// fault is a way to break one part. Its function gets a camera's number, and returns how to mend it, or nil.
type fault struct {
	name, part string
	make       func(s *soak, camera int) (mend func())
}

// aCamera is the part of the faults that break one camera.
const aCamera = "camera"

func cutCable(c *cable, cut, stalled bool) func() {
	c.set(cut, stalled)
	return func() { c.set(false, false) }
}

func holdCable(c *cable) func() {
	c.delay.Lock()
	return c.delay.Unlock
}

func signalFFmpeg(signal syscall.Signal) func(*soak, int) func() {
	return func(s *soak, n int) func() {
		if pids := children(s.program.Process.Pid); len(pids) > 0 {
			_ = syscall.Kill(pids[n%len(pids)], signal)
		}
		return nil
	}
}

var (
	cameraCut   = fault{"camera cut", aCamera, func(s *soak, n int) func() { return cutCable(s.cameras[n], true, false) }}
	cameraStall = fault{"camera stall", aCamera, func(s *soak, n int) func() { return cutCable(s.cameras[n], false, true) }}
	reload      = fault{"reload", "file", func(s *soak, _ int) func() { s.reloads++; s.save(); return nil }}
)

// faults are dealt in rounds, so that even a short run has each.
var faults = []fault{
	cameraCut, cameraCut, cameraCut, cameraStall, cameraStall, reload, reload, reload,
	{"FFmpeg kill", "FFmpeg", signalFFmpeg(syscall.SIGKILL)},
	{"FFmpeg hang", "FFmpeg", signalFFmpeg(syscall.SIGSTOP)},
	{"broker restart", "broker", func(s *soak, _ int) func() {
		s.broker.Shutdown()
		s.broker.WaitForShutdown()
		return s.startBroker
	}},
	{"lost acks", "acks", func(s *soak, _ int) func() { return cutCable(s.brokerCable, false, true) }},
	{"blocked output", "stdout", func(s *soak, _ int) func() { return stopReading(s.T, s.program, 1) }},
	{"blocked log", "log", func(s *soak, _ int) func() { return stopReading(s.T, s.program, 2) }},
	{"blocked webhook", "webhook", func(s *soak, _ int) func() { return holdCable(s.hookCable) }},
	{"blocked MQTT", "MQTT", func(s *soak, _ int) func() { return holdCable(s.mqttCable) }},
	{"blocked viewer", "viewer", (*soak).blockViewer},
	{"blocked evidence", "evidence", (*soak).blockEvidence},
	{"full disk", "disk", func(s *soak, _ int) func() { return fillDisk(s.T, s.program) }},
	{"bad file", "file", func(s *soak, _ int) func() {
		must(s.T, os.WriteFile(s.config, []byte("cameras: ["), 0o600))
		return s.save
	}},
}

func (s *soak) breakSomething() {
	if len(s.deck) == 0 {
		s.deck = slices.Clone(faults)
		s.random.Shuffle(len(s.deck), func(i, j int) { s.deck[i], s.deck[j] = s.deck[j], s.deck[i] })
	}
	f := s.deck[0]
	s.deck = s.deck[1:]
	camera := s.random.IntN(soakCameras)
	lasting := time.Duration(500+s.random.IntN(12000)) * time.Millisecond
	if f.part == aCamera {
		f.part = cameraName(camera)
	}
	if _, broken := s.mends[f.part]; broken {
		return
	}
	s.faults[f.name]++
	if undo := f.make(s, camera); undo != nil {
		s.mends[f.part] = mend{time.Now().Add(lasting), undo}
	}
}

func cameraName(n int) string { return fmt.Sprint("c", n) }

// save writes the configuration. From one reload to the next it changes the actions, the evidence and the target,
// and at times a camera or the stream.
func (s *soak) save() {
	n := s.reloads
	text := fmt.Sprintf("actions:\n  red: {describe: %s, cooldown: 1s, min_duration: %dms}\n", red, 400+100*(n%3))
	if n%2 == 1 {
		text += "  cycling: {describe: riding a bike}\n"
	}
	text += fmt.Sprintf("evidence: {max_bytes: %dMiB}\nnats: {max_age: %dh}\n", 3+n%3, 24+(n+2)/4)
	text += fmt.Sprintf("notify: [{url: 'http://%s/', token: '%d'}]\nhome_assistant: {url: 'mqtt://%s'}\ncameras:\n", s.hookCable.Addr(), n, s.mqttCable.Addr())
	for camera, cable := range s.cameras {
		timeout := 8000
		if camera == n%soakCameras {
			timeout = 7900
		}
		text += fmt.Sprintf("  %s: {url: 'rtsp://%s/cam%d', timeout: %dms}\n", cameraName(camera), cable.Addr(), camera, timeout)
	}
	must(s.T, os.WriteFile(s.config, []byte(text), 0o600))
}

// blockViewer asks for more pictures than a connection holds, and reads none.
func (s *soak) blockViewer(camera int) func() {
	conn, err := net.Dial("tcp", s.web)
	must(s.T, err)
	must(s.T, conn.(*net.TCPConn).SetReadBuffer(4096))
	request := fmt.Sprintf("GET /api/cameras/%s/picture HTTP/1.1\r\nHost: %s\r\n\r\n", cameraName(camera), s.web)
	go conn.Write([]byte(strings.Repeat(request, 2000))) //nolint:errcheck // it ends with the connection
	return func() { _ = conn.Close() }
}

// blockEvidence puts a file where its folder was.
func (s *soak) blockEvidence(int) func() {
	dir := filepath.Join(s.data, "evidence")
	for os.WriteFile(dir, nil, 0o600) != nil {
		_ = os.RemoveAll(dir)
	}
	return func() { must(s.T, os.Remove(dir)) }
}
