package main

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"tubelet/event"
	"tubelet/internal/testcam"
)

func (r *running) story() (story []string) {
	for _, e := range withoutUpdates(r.events()) {
		story = append(story, strings.TrimSpace(fmt.Sprint(e.Camera, " ", e.Action, " ", e.Type, " ", e.Reason)))
	}
	slices.Sort(story)
	return story
}

func TestAChangedFileDisturbsOnlyWhatItChanges(t *testing.T) {
	t.Parallel()
	camera, err := testcam.Start(colours(t, 0, 4, 4), testcam.Options{})
	must(t, err)
	defer camera.Close()
	steady := fmt.Sprintf("nats: {listen: '127.0.0.1:0'}\ncameras:\n  steady: {url: %q, ignore_tamper: [covered, frozen]}\n", camera.URL(0))
	one := "actions: {red: {describe: " + red + "}}\n"
	config := write(t, "site.yaml", steady+fmt.Sprintf("  other: {url: %q}\n", camera.URL(1))+one)
	cmd := startLive(t, "--json", "--config", config)
	var want []string
	expect := func(text string, more ...string) {
		t.Helper()
		must(t, os.WriteFile(config, []byte(text), 0o600))
		want = slices.Sorted(slices.Values(append(want, more...)))
		eventually(t, func() bool { return slices.Equal(cmd.story(), want) }, func() string { return fmt.Sprintf("%q, not %q: %s", want, cmd.story(), &cmd.log) })
	}
	refused := func(text, why string) {
		t.Helper()
		expect(text)
		eventually(t, func() bool { return strings.Contains(string(get(t, cmd.console()+"/api/state")), why) }, cmd.log.String)
	}
	eventually(t, func() bool { return len(cmd.story()) == 2 }, cmd.log.String)
	want = cmd.story()

	refused(steady+"  other: {ulr: x}\n", "did you mean url")
	refused("", "nothing to watch")
	refused(steady+"actions: {x: {taught: absent.safetensors}}", "absent.safetensors")
	expect(steady+strings.Replace(one, "}}", "}, scarlet: {describe: "+red+"}}", 1), "other red end reload", "steady scarlet start")
	expect(steady+fmt.Sprintf("  new: {url: %q}\n", camera.URL(2))+one, "steady scarlet end reload", "new red start")
	log := cmd.log.String() // on a busy machine it is also online again after shedding
	n := strings.Count(log, `"camera online" camera=steady`) - strings.Count(log, `"camera degraded" camera=steady`)
	if n > 1 || !strings.Contains(string(get(t, cmd.console()+"/api/state")), `"faults":[]`) {
		t.Errorf("the steady camera connected %d times: %s", n, &cmd.log)
	}

	metrics := string(get(t, cmd.console()+"/metrics"))
	dashboard, err := os.ReadFile("../../configs/grafana.json")
	must(t, err)
	names := regexp.MustCompile(`tubelet_\w+`).FindAllString(string(dashboard), -1)
	for _, want := range append(names, `tubelet_camera_state{camera="new",state="online"} 1`, `tubelet_events_total{action="red",camera="steady"} 1`) {
		if !strings.Contains(metrics, "\n"+want) || !json.Valid(dashboard) || len(names) < 7 {
			t.Errorf("the metrics lack %s", want)
		}
	}

	// Another stream takes a new start of the cameras, and a bad one goes back to the old.
	expect(steady+one+"evidence: {keep: false}", "new red end reload")
	expect(strings.Replace(steady, "nats: {", "nats: {max_age: 1h, ", 1)+one, "steady red end reload", "steady red start")
	expect(strings.Replace(steady, "127.0.0.1:0", fmt.Sprint("127.0.0.1:", camera.Port()), 1)+one, "steady red end reload", "steady red start")
	if !strings.Contains(string(get(t, cmd.console()+"/api/state")), "cannot listen") {
		t.Error(&cmd.log)
	}
}

func TestHomeAssistantGetsASensorForEachCameraAndAction(t *testing.T) {
	t.Parallel()
	address := freeAddress(t)
	config := func(cameras string) string {
		return fmt.Sprintf("nats: {listen: '127.0.0.1:0'}\nhome_assistant: {url: 'mqtt://%s', name: Home}\nactions: {red: {describe: %s, cooldown: 0s}}\ncameras: {%s}", address, red, cameras)
	}
	hall := fmt.Sprintf("Front hall: {url: %q, loop: true, ignore_tamper: [covered, frozen]}", colours(t, 0, 3, 8))
	file := write(t, "site.yaml", config(hall+fmt.Sprintf(", 'двор/#': {url: 'rtsp://%s/'}", freeAddress(t))))
	cmd := startLive(t, "--config", file, "--worker", "box") // before the broker is there

	mosquitto(t, address)
	client := mqtt.NewClient(mqtt.NewClientOptions().AddBroker(address))
	eventually(t, func() bool { token := client.Connect(); return token.Wait() && token.Error() == nil }, cmd.log.String)
	defer client.Disconnect(0)
	var retained sync.Map
	client.Subscribe("#", 1, func(_ mqtt.Client, m mqtt.Message) { retained.Store(m.Topic(), string(m.Payload())) })
	await := func(topic, part string) (payload string) {
		t.Helper()
		eventually(t, func() bool {
			value, ok := retained.Load(topic)
			payload, _ = value.(string)
			return ok && strings.Contains(payload, part) && (part != "" || payload == "")
		}, func() string { return fmt.Sprintf("%s to have %q, not %q", topic, part, payload) })
		return payload
	}

	var sensor struct {
		State        string `json:"state_topic"`
		Attributes   string `json:"json_attributes_topic"`
		Availability []struct{ Topic string }
	}
	const discovery = "homeassistant/binary_sensor/tubelet-home/"
	must(t, json.Unmarshal([]byte(await(discovery+"front-hall_red/config", `"name":"Front hall"`)), &sensor))
	await(sensor.Availability[0].Topic, "online")
	await(sensor.Availability[1].Topic, "online")
	await(sensor.State, "ON")
	await(sensor.State, "OFF")
	await(sensor.Attributes, string(event.ReasonEnded))

	await(discovery+"--53339860_red/config", "двор/#")
	await("tubelet/home/worker/box/--53339860", "offline")
	must(t, os.WriteFile(file, []byte(config(hall)), 0o600))
	await(discovery+"--53339860_red/config", "")
	must(t, cmd.Process.Kill())
	await(sensor.Availability[0].Topic, "offline")
}
