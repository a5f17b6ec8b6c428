// Package config reads and checks Tubelet's YAML configuration.
//
// Every error is one line. None repeats a value that could be a secret.
package config

import (
	"time"

	"tubelet/infer/models"
	"tubelet/publish"
	"tubelet/video"
)

// defaultOutage leaves time to notice a fault, so that it is told within a minute.
const defaultOutage = 30 * time.Second

// Config holds every setting. configs/reference.yaml explains each.
type Config struct {
	Cameras []Camera // in the file's order
	Actions []Action // in the file's order; with none, the model's labels are watched
	// AlsoDefaults watches for those beside the Actions.
	AlsoDefaults bool
	// Off names what would otherwise be watched for: the built-in fall, a preset's action or a label.
	Off  []string
	Clip Clip
	Zoom string // auto or off, for cameras that do not say
	NATS NATS

	Evidence      Evidence
	Web           Web
	Notify        []Notify
	HomeAssistant HomeAssistant
	Ping          Ping

	Model       string // a name, a folder of X-CLIP, or a file of MgMViT
	Data        string // a folder; empty for the user's state folder
	Examples    string // a folder for what the console files; empty for one in Data
	Granularity string // multi or full
	Precision   string // int8 or float32
	Kernels     string // auto, avx512, avx2, neon or go
	Threads     int    // 0 for all cores
	HWAccel     string // for cameras that name none; empty for software decoding

	Cluster string // its name, from the command line; empty on one machine
}

// Camera is one source of video. Its zero values are its defaults.
type Camera struct {
	Name           string
	URL            string
	User, Password string
	Transport      string        // tcp, udp, or auto, which empty also means
	Fingerprint    string        // of a self-signed certificate
	Timeout        time.Duration // of silence; 0 for the default
	Loop           bool
	Rotate         int                // degrees clockwise
	Aspect         float64            // width over height; 0 for the stream's own
	HWAccel        string             // empty for Config.HWAccel
	Actions        []string           // defined actions or Kinetics labels; empty for all that are watched
	Ignore         []video.Box        // parts of the picture to disregard
	Thresholds     map[string]float64 // by action name
	Zones          []Zone
	ZonesOnly      bool
	Zoom           string   // empty for Config.Zoom
	IgnoreTamper   []string // kinds of tampering that are usual here
}

// Zone is a part of a camera's picture that is a view of its own.
type Zone struct {
	Name       string
	Area       video.Box
	Thresholds map[string]float64
}

// Action is something to watch for: words, a change from and to words, or what a file was taught.
// With none of them it is its name in words, or the built-in fall. A nil field leaves the default.
type Action struct {
	Name             string
	Describe         string
	From, To, Unless []string
	Taught           string

	Threshold   *float64
	MinDuration *time.Duration
	Cooldown    *time.Duration

	FromPreset bool
}

// Clip says how much video is judged at once, and how often. A Length of 0 is the model's own.
type Clip struct{ Length, Hop time.Duration }

// NATS says where events go.
type NATS struct {
	URL      string // empty for the embedded server
	Listen   string // the embedded server's host:port
	Prefix   string
	Stream   string
	Replicas int
	MaxAge   time.Duration
	MaxBytes int64
	Domain   string

	Creds          string // a file
	Token          string
	User, Password string
	TLS            TLS
}

// TLS names PEM files.
type TLS struct{ CA, Cert, Key string }

// Evidence says whether, and for how long, the pictures and clips of events are kept.
type Evidence struct {
	Keep     bool
	MaxAge   time.Duration
	MaxBytes int64
}

// Web sets up the server for the console, evidence and health.
type Web struct {
	Listen string // host:port, or Off
	Token  string
	URL    string // for links; empty for the address listened on
}

// Off is the value of Web.Listen that starts no server, and of Zoom that adds no view.
const Off = "off"

// Notify is a webhook or an ntfy topic.
type Notify struct {
	URL              string
	Format           string // json or ntfy; empty to go by the host's name
	Token            string
	Actions, Cameras []string // empty for all
	Outage           time.Duration
}

// Ping is a URL, if any, that is fetched for as long as all is well.
type Ping struct {
	URL      string
	Interval time.Duration
}

// HomeAssistant names an MQTT broker, if any, and what is told to it.
type HomeAssistant struct {
	URL            string
	User, Password string
	Name           string   // of this installation; empty for the host's or the cluster's
	Actions        []string // empty for all but the Kinetics labels that are watched by default
}

// Default returns the settings of an empty file.
func Default() Config {
	return Config{
		Clip: Clip{Hop: 500 * time.Millisecond},
		NATS: NATS{
			Listen:   publish.DefaultListen,
			Prefix:   publish.DefaultPrefix,
			Stream:   publish.DefaultStream,
			Replicas: 1,
			MaxAge:   publish.DefaultMaxAge,
			MaxBytes: publish.DefaultMaxBytes,
		},
		Evidence:    Evidence{Keep: true, MaxAge: 14 * 24 * time.Hour, MaxBytes: 2 << 30},
		Web:         Web{Listen: "127.0.0.1:8420"},
		Ping:        Ping{Interval: 20 * time.Second},
		Zoom:        Off,
		Model:       models.XCLIP,
		Granularity: "multi",
		Precision:   "int8",
		Kernels:     "auto",
	}
}
