package homeassistant

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"tubelet/event"

	mqtt "github.com/eclipse/paho.mqtt.golang"
)

const timeout = 3 * time.Second

// Broker is where to connect. Name tells this installation from others there, and Worker this process.
type Broker struct{ URL, User, Password, Name, Worker string }

// Bridge keeps a broker's retained messages in step with the cameras.
type Bridge struct {
	Broker
	poke chan struct{}

	mu    sync.Mutex
	open  map[sensor]int
	last  map[sensor]string // its newest event
	fault string
}

// New returns a bridge that follows events whether or not it runs.
func New() *Bridge {
	return &Bridge{poke: make(chan struct{}, 1), open: map[sensor]int{}, last: map[sensor]string{}}
}

// Event turns a sensor on or off.
func (b *Bridge) Event(e event.Event) {
	if e.Type == event.Update {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	s := sensor{e.Camera, e.Action}
	text, _ := json.Marshal(e)
	b.last[s], b.open[s] = string(text), b.open[s]+map[event.Type]int{event.Start: 1, event.End: -1}[e.Type]
	select {
	case b.poke <- struct{}{}:
	default:
	}
}

// Fault says why the broker is not being told, if it is not.
func (b *Bridge) Fault() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.fault
}

// note reports whether a fault is new.
func (b *Bridge) note(fault string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	before := b.fault
	b.fault = fault
	return before == ""
}

// Run connects, again and again, until ctx ends. Runs may not overlap.
func (b *Bridge) Run(ctx context.Context, broker Broker, cameras func() []Camera, log *slog.Logger) {
	b.Broker = broker
	defer b.note("")
	for ctx.Err() == nil {
		if err := b.serve(ctx, cameras); ctx.Err() == nil && b.note(err.Error()) {
			log.Warn("cannot reach Home Assistant's broker; trying again", "error", err)
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
	}
}

func wait(ctx context.Context, t mqtt.Token) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	select {
	case <-t.Done():
		return t.Error()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// connect returns a client to be disconnected, even with an error.
func (b Broker) connect(ctx context.Context, options *mqtt.ClientOptions) (mqtt.Client, error) {
	if u, err := url.Parse(b.URL); err == nil {
		u.Host = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"mqtt": "1883", "mqtts": "8883"}[u.Scheme]))
		options.Servers = []*url.URL{u}
	}
	client := mqtt.NewClient(options.SetUsername(b.User).SetPassword(b.Password).
		SetKeepAlive(10 * time.Second).SetConnectTimeout(timeout).SetAutoReconnect(false).SetOrderMatters(false))
	return client, wait(ctx, client.Connect())
}

// Try logs in, and leaves again.
func (b Broker) Try(ctx context.Context) error {
	client, err := b.connect(ctx, mqtt.NewClientOptions().SetClientID("tubelet-"+event.NewID()))
	client.Disconnect(100)
	return err
}

// serve lasts for one connection.
func (b *Bridge) serve(ctx context.Context, cameras func() []Camera) error {
	ctx, lose := context.WithCancelCause(ctx)
	defer lose(nil)
	// Under the same ID the broker ends a dead session now, and not later, when its will would undo this one's word.
	client, err := b.connect(ctx, mqtt.NewClientOptions().SetClientID("tubelet-"+id(b.Name)+"-"+id(b.Worker)).SetWill(b.workerTopic(), "offline", 1, true).
		SetConnectionLostHandler(func(_ mqtt.Client, err error) { lose(err) }))
	defer client.Disconnect(100)
	if err != nil {
		return err
	}
	defer func() { _ = wait(context.Background(), client.Publish(b.workerTopic(), 1, true, "offline")) }()

	// A sensor that an earlier configuration or process left behind would go on saying that all is well.
	announced := make(chan string)
	err = wait(ctx, client.SubscribeMultiple(map[string]byte{b.discoveryTopic("+"): 1, b.workerTopic() + "/+": 1}, func(_ mqtt.Client, m mqtt.Message) {
		if len(m.Payload()) > 0 && m.Retained() {
			select {
			case announced <- m.Topic():
			case <-ctx.Done():
			}
		}
	}))
	sent, seen := map[string]string{}, map[string]bool{}
	for tick := time.Tick(time.Second); err == nil; {
		retained, known := b.wanted(cameras())
		for topic := range seen {
			if !known[topic] && !strings.HasPrefix(topic, b.root()) {
				retained[topic] = ""
			} else if !known[topic] {
				retained[topic] = "offline"
			}
		}
		var tokens []mqtt.Token
		for _, topic := range slices.Backward(slices.Sorted(maps.Keys(retained))) { // an event before its state, and discovery last
			if value, was := sent[topic]; !was || value != retained[topic] {
				tokens = append(tokens, client.Publish(topic, 1, true, retained[topic]))
			}
		}
		for i := 0; i < len(tokens) && err == nil; i++ {
			err = wait(ctx, tokens[i])
		}
		if sent, seen = retained, known; err == nil {
			b.note("")
		}
		for waiting := err == nil; waiting; {
			select {
			case topic := <-announced:
				seen[topic] = true
			case <-b.poke:
				waiting = false
			case <-tick:
				waiting = false
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
	}
	return err
}
