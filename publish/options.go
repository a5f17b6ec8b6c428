package publish

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"time"
)

// The defaults of [Options].
const (
	DefaultListen     = "127.0.0.1:4222"
	DefaultPrefix     = "tubelet"
	DefaultStream     = "TUBELET"
	DefaultMaxAge     = 30 * 24 * time.Hour
	DefaultMaxBytes   = 1 << 30
	DefaultOutboxSize = 20_000
)

// Options says where messages go. A field left zero takes its default.
type Options struct {
	// URL names an external server, or several separated by commas.
	// Default: the embedded server.
	URL string
	// Listen is the loopback address of the embedded server; port 0 picks a
	// free port. Default: 127.0.0.1:4222.
	Listen string
	// Dir is the data folder, which holds the outbox and the embedded server's
	// store. Default: none, which suits a run over files. The outbox is then in
	// memory and no server is embedded, so without a URL nothing is sent.
	Dir string
	// OutboxSize is how many messages wait for the server before some are
	// shed. Default: 20,000.
	OutboxSize int

	// Prefix starts every subject, and may hold dots. Default: "tubelet".
	Prefix string
	// Stream stores events and statuses. Default: "TUBELET".
	Stream string
	// Replicas, MaxAge and MaxBytes shape a new stream. One that exists on an
	// external server keeps its settings. Defaults: 1, 30 days and 1 GiB.
	Replicas int
	MaxAge   time.Duration
	MaxBytes int64

	// Domain is the JetStream domain of an external server. Default: none.
	Domain string
	// Creds is the path of a NATS credentials file. Default: none.
	Creds string
	// Token, or User and Password, log in. Default: what the URL holds.
	Token    string
	User     string
	Password string
	// TLS secures the connection to an external server. Default: as the URL
	// and the server ask.
	TLS TLS

	// Shared says that another process may end this one's events, with [Publisher.EndLeftOpen]. Their
	// updates and ends are then left out. Default: false.
	Shared bool

	// Logger hears of outages, shedding and a full disk. Default: slog.Default().
	Logger *slog.Logger
}

// TLS holds the paths of PEM files.
type TLS struct {
	// CA signs the server's certificate. Default: the system's authorities.
	CA string
	// Cert and Key identify this client. Default: none.
	Cert string
	Key  string
}

// What a subject prefix may be, and the name of a stream or a domain.
var (
	PrefixPattern = regexp.MustCompile(`^[\pL\pN_-]{1,64}(\.[\pL\pN_-]{1,64}){0,7}$`)
	NamePattern   = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
)

// resolve fills in the defaults, moves secrets out of the URL and checks the result.
func (o Options) resolve() (Options, error) {
	o.Listen = cmp.Or(o.Listen, DefaultListen)
	o.OutboxSize = cmp.Or(o.OutboxSize, DefaultOutboxSize)
	o.Prefix = cmp.Or(o.Prefix, DefaultPrefix)
	o.Stream = cmp.Or(o.Stream, DefaultStream)
	o.Replicas = cmp.Or(o.Replicas, 1)
	o.MaxAge = cmp.Or(o.MaxAge, DefaultMaxAge)
	o.MaxBytes = cmp.Or(o.MaxBytes, DefaultMaxBytes)
	o.Logger = cmp.Or(o.Logger, slog.Default())

	switch {
	case !PrefixPattern.MatchString(o.Prefix):
		return o, fmt.Errorf("NATS prefix %q is not valid: use words of letters, digits, _ and -, joined by dots", o.Prefix)
	case !NamePattern.MatchString(o.Stream):
		return o, fmt.Errorf("NATS stream name %q is not valid: use up to 64 letters, digits, _ and -", o.Stream)
	case o.Domain != "" && !NamePattern.MatchString(o.Domain):
		return o, fmt.Errorf("NATS domain %q is not valid: use up to 64 letters, digits, _ and -", o.Domain)
	case o.Replicas < 1 || o.Replicas > 5:
		return o, fmt.Errorf("a NATS stream cannot have %d replicas: use 1 to 5", o.Replicas)
	case o.MaxAge < time.Second:
		return o, fmt.Errorf("NATS max_age %s is too short: use 1s or more", o.MaxAge)
	case o.MaxBytes < maxMessage:
		return o, fmt.Errorf("NATS max_bytes %d is too small: use %d or more", o.MaxBytes, maxMessage)
	case o.OutboxSize < 1:
		return o, fmt.Errorf("the outbox cannot hold %d messages: use 1 or more", o.OutboxSize)
	case (o.TLS.Cert == "") != (o.TLS.Key == ""):
		return o, errors.New("a NATS client certificate and its key go together: set both")
	case o.URL != "":
		return o.splitURL()
	case o.Replicas > 1 || o.TLS != TLS{} || o.Domain+o.Creds+o.Token+o.User+o.Password != "":
		return o, errors.New("replicas, a domain, credentials and TLS are for an external NATS server: set its URL, or remove them")
	}
	return o, nil
}
