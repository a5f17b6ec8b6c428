// Package homeassistant tells Home Assistant of each camera's actions, by MQTT discovery.
package homeassistant

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"

	"tubelet/event"
)

// Camera is one that gets a sensor for each of its Actions.
type Camera struct {
	Name    string
	Actions []string
	// Elsewhere says that another worker speaks for it.
	Elsewhere bool
	Online    bool
}

var plainName = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

// id has only what Home Assistant takes in a topic, and no underscore, which joins a camera's and an action's.
func id(name string) string {
	slug := event.Slug(name)
	if plainName.MatchString(slug) && len(slug) <= 64 {
		return slug
	}
	kept := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return -1
	}, slug)
	return fmt.Sprintf("%.32s--%08x", kept, crc32.ChecksumIEEE([]byte(slug)))
}

type discovery struct {
	Name         string  `json:"name"`
	UniqueID     string  `json:"unique_id"`
	State        string  `json:"state_topic"`
	Attributes   string  `json:"json_attributes_topic"`
	Availability []topic `json:"availability"`
	Mode         string  `json:"availability_mode"`
	Device       device  `json:"device"`
	Origin       device  `json:"origin"`
}

type topic struct {
	Topic string `json:"topic"`
}

type device struct {
	Name        string   `json:"name"`
	Identifiers []string `json:"identifiers,omitempty"`
	Model       string   `json:"model,omitempty"`
}

type sensor struct{ camera, action string }

func (b *Bridge) root() string        { return "tubelet/" + id(b.Name) }
func (b *Bridge) workerTopic() string { return b.root() + "/worker/" + id(b.Worker) }
func (b *Bridge) discoveryTopic(object string) string {
	return "homeassistant/binary_sensor/tubelet-" + id(b.Name) + "/" + object + "/config"
}

// wanted returns what the broker should retain from this worker, and the topics that may announce
// something: the discovery of all workers' sensors, and this one's cameras that are online.
func (b *Bridge) wanted(cameras []Camera) (retained map[string]string, known map[string]bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	retained, known = map[string]string{b.workerTopic(): "online"}, map[string]bool{}
	for _, c := range cameras {
		// Availability is each worker's own, so that a camera's old owner and its new one cannot contradict each other.
		available, unique := b.workerTopic()+"/"+id(c.Name), "tubelet_"+id(b.Name)+"_"+id(c.Name)
		for _, action := range c.Actions {
			config, state := b.discoveryTopic(id(c.Name)+"_"+id(action)), b.root()+"/camera/"+id(c.Name)+"/"+id(action)
			if known[config] = true; c.Elsewhere {
				continue
			}
			text, _ := json.Marshal(discovery{
				action, unique + "_" + id(action), state, state + "/event", []topic{{b.workerTopic()}, {available}}, "all",
				device{c.Name, []string{unique}, "Tubelet camera"}, device{Name: "Tubelet"},
			})
			retained[config], retained[state], retained[available] = string(text), "OFF", "offline"
			if b.open[sensor{c.Name, action}] > 0 {
				retained[state] = "ON"
			}
			if c.Online {
				retained[available], known[available] = "online", true
			}
			if last := b.last[sensor{c.Name, action}]; last != "" {
				retained[state+"/event"] = last
			}
		}
	}
	return retained, known
}
