package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"tubelet/event"
	"tubelet/internal/cluster"
	"tubelet/internal/testcam"
	"tubelet/publish"
)

// asServer makes the test binary a nats-server, with the configuration file that it names.
const asServer = "TUBELET_TEST_AS_SERVER"

func init() {
	if file := os.Getenv(asServer); file != "" {
		options, _ := server.ProcessConfigFile(file)
		s := server.New(options) //nolint:staticcheck // NewServer, with no error to handle
		s.Start()
		s.WaitForShutdown()
		os.Exit(0)
	}
}

// servers starts three, which tell clients nothing of each other, so that one can be cut off from all.
func servers(t *testing.T) (addresses []string, processes map[string]*exec.Cmd) {
	routes, processes := []string{freeAddress(t), freeAddress(t), freeAddress(t)}, map[string]*exec.Cmd{}
	for _, route := range routes {
		address, cmd := freeAddress(t), exec.CommandContext(t.Context(), os.Args[0])
		cmd.Env = append(os.Environ(), asServer+"="+write(t, "nats.conf", fmt.Sprintf(
			"listen: %q\nserver_name: %[1]q\njetstream {store_dir: %q}\ncluster {name: site, listen: %q, no_advertise: true, routes: [\"nats://%s\"]}",
			address, t.TempDir(), route, strings.Join(routes, `", "nats://`))))
		must(t, cmd.Start())
		t.Cleanup(func() { _ = cmd.Wait() })
		addresses, processes[address] = append(addresses, address), cmd
	}
	return addresses, processes
}

func TestAClusterOutlivesItsWorkersAndItsLeader(t *testing.T) {
	t.Parallel()
	addresses, processes := servers(t)
	url := strings.Join(addresses, ",")
	var js jetstream.JetStream
	var stream jetstream.Stream
	eventually(t, func() bool {
		var err error
		if js == nil {
			js, _ = publish.Connect(t.Context(), publish.Options{URL: url})
			return false
		}
		stream, err = js.CreateStream(t.Context(), jetstream.StreamConfig{ // with no window to hide a message that is sent twice
			Name: publish.DefaultStream, Subjects: []string{"tubelet.event.>", "tubelet.camera.*.status"}, Replicas: 3, Duplicates: 100 * time.Millisecond,
		})
		return err == nil
	}, func() string { return "a stream" })
	defer js.Conn().Close()

	// Half of the cameras always have an event open, and half start one every six seconds.
	text := "actions: {red: {describe: " + red + ", cooldown: 0s}}\ncameras:\n"
	for kind, video := range []string{colours(t, 0, 2, 2), colours(t, 0, 2, 6)} {
		camera, err := testcam.Start(video, testcam.Options{User: "me", Password: "hunter2"})
		must(t, err)
		defer camera.Close()
		for n := range 3 {
			text += fmt.Sprintf("  camera%d%d: {url: %q, user: me, password: '${SECRET}', ignore_tamper: [covered, frozen]}\n", n, kind, camera.URL(n))
		}
	}
	cables := []*cable{newCable(t, addresses[0]), newCable(t, addresses[1]), newCable(t, addresses[2])}
	urls := map[string]string{"a": url, "b": url, "c": fmt.Sprint(cables[0].Addr(), ",", cables[1].Addr(), ",", cables[2].Addr())}
	folder, config, workers := t.TempDir(), write(t, "site.yaml", text), map[string]*running{}
	var all []*running
	join := func(name string, flags ...string) {
		cmd := command(t, append([]string{"run", "--json", "--listen", "127.0.0.1:0", "--nats", urls[name], "--cluster", "site",
			"--worker", name, "--capacity", "4", "--threads", "1", "--data", filepath.Join(folder, name)}, flags...)...)
		cmd.Env = append(cmd.Env, "SECRET=hunter2")
		workers[name] = start(t, cmd)
		all = append(all, workers[name])
	}

	var mu sync.Mutex
	judged, longest := map[string]time.Time{}, time.Duration(0)
	_, err := js.Conn().Subscribe("tubelet.score.>", func(m *nats.Msg) {
		mu.Lock()
		defer mu.Unlock()
		if last, ok := judged[m.Subject]; ok {
			longest = max(longest, time.Since(last))
		}
		judged[m.Subject] = time.Now()
	})
	must(t, err)
	// settle waits until the workers have some numbers of cameras, and each of those has been judged since.
	settle := func(what, want string, watched int) {
		t.Helper()
		var got string
		logs := func() string { return fmt.Sprint(what, ": ", got, "\n", &workers["a"].log, &workers["b"].log) }
		eventually(t, func() bool {
			var status cluster.Status
			_ = json.Unmarshal([]byte(finish(command(t, "status", "--json", "--nats", url, "--cluster", "site")).stdout), &status)
			got = ""
			for _, w := range status.Workers {
				got += fmt.Sprint(w.Name, len(w.Cameras), " ")
			}
			time.Sleep(300 * time.Millisecond)
			return got+fmt.Sprint(len(status.Unwatched)) == want
		}, logs)
		since := time.Now()
		eventually(t, func() bool {
			mu.Lock()
			defer mu.Unlock()
			fresh := 0
			for _, at := range judged {
				if at.After(since.Add(time.Second)) {
					fresh++
				}
			}
			if fresh == watched {
				t.Logf("%s: a camera went unjudged for at most %.1f s", what, longest.Seconds())
				longest = 0
			}
			return fresh == watched
		}, logs)
	}
	join("a", "--config", config)
	settle("one worker", "a4 2", 4)
	eventually(t, func() bool { return strings.Count(workers["a"].log.String(), "reason=unwatched") == 2 }, workers["a"].log.String)
	join("b")
	join("c")
	settle("three workers", "a2 b2 c2 0", 6)
	must(t, workers["a"].Process.Kill())
	settle("a worker killed", "b3 c3 0", 6)
	join("a")
	settle("it is back", "a2 b2 c2 0", 6)
	must(t, workers["b"].Process.Signal(syscall.SIGSTOP))
	settle("a worker paused", "a3 c3 0", 6)
	must(t, workers["b"].Process.Signal(syscall.SIGCONT))
	settle("it goes on", "a2 b2 c2 0", 6)
	for _, c := range cables {
		c.delay.Lock()
	}
	settle("a worker cut off", "a3 b3 0", 6)
	for _, c := range cables {
		c.delay.Unlock()
	}
	settle("it is joined again", "a2 b2 c2 0", 6)
	info, err := stream.Info(t.Context())
	must(t, err)
	must(t, processes[info.Cluster.Leader].Process.Kill())
	time.Sleep(9 * time.Second) // a lease's life
	settle("the stream's leader killed", "a2 b2 c2 0", 6)

	// A taught file that only one worker's configuration names reaches the others.
	taught, err := filepath.Abs("../../infer/action/fall.safetensors")
	must(t, err)
	workers["a"].stop(t)
	must(t, os.WriteFile(config, []byte(strings.Replace(text, "{red:", fmt.Sprintf("{tumble: {taught: %q}, red:", taught), 1)), 0o600))
	join("a", "--config", config)
	eventually(t, func() bool {
		copies, _ := os.ReadDir(filepath.Join(folder, "b", "taught"))
		return len(copies) == 1 && strings.Contains(string(get(t, workers["b"].console()+"/api/state")), `{"name":"tumble","taught":true}`)
	}, workers["b"].log.String)

	// A clip that one worker made is served by another.
	clip := filepath.Base(workers["c"].events()[0].Clip)
	eventually(t, func() bool { return strings.Contains(string(get(t, workers["a"].console()+"/evidence/"+clip)), "ftyp") }, workers["c"].log.String)
	workers["c"].stop(t)
	settle("a worker stopped", "a3 b3 0", 6)
	workers["a"].stop(t)
	workers["b"].stop(t)

	stored, open := map[string]int{}, map[string]event.Event{}
	events := lines[event.Event](t, "events", "--replay", "--nats", url)
	for _, e := range events {
		if stored[e.ID+string(e.Type)]++; e.Type == event.Update && stored[e.ID+"end"] > 0 {
			t.Errorf("an update follows its end: %+v", e)
		}
	}
	for _, w := range all {
		for _, e := range w.events() {
			if stored[e.ID+"start"] != 1 || stored[e.ID+"end"] != 1 {
				t.Fatalf("%d starts and %d ends of %+v", stored[e.ID+"start"], stored[e.ID+"end"], e)
			}
		}
	}
	ends := slices.DeleteFunc(events, func(e event.Event) bool { return e.Type != event.End })
	slices.SortFunc(ends, func(a, b event.Event) int { return a.StartedAt.Compare(b.StartedAt) })
	for _, e := range ends {
		if before := open[e.Camera]; e.StartedAt.Before(before.EndedAt.Add(-100 * time.Millisecond)) {
			t.Errorf("two workers saw one occurrence: %+v and %+v", before, e)
		}
		open[e.Camera] = e
	}
	if t.Logf("%d events", len(ends)); !slices.ContainsFunc(ends, func(e event.Event) bool { return e.Reason == event.ReasonHandover }) {
		t.Error("none was handed over")
	}
	state, err := js.KeyValue(t.Context(), "tubelet-site-state")
	must(t, err)
	if site, err := state.Get(t.Context(), "site"); err != nil || strings.Contains(string(site.Value()), "hunter2") || !strings.Contains(string(site.Value()), "${SECRET}") {
		t.Error("the secret did not travel as a reference", err)
	}
}
