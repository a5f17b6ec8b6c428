package publish

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

var errNoListener = errors.New("nothing listens")

// explain words an error of the NATS client as a cause and a remedy. The text
// is the same each time that a fault recurs, so a change of text is news.
func explain(o Options, nc *nats.Conn, err error) error {
	if isSettingError(err) {
		return err
	}
	// A forbidden request only times out; the reason arrives separately.
	if last := nc.LastError(); errors.Is(last, nats.ErrPermissionViolation) {
		return fmt.Errorf("NATS at %s forbids a request (%w): widen this user's permissions", o.URL, last)
	}
	is := func(targets ...error) bool {
		for _, target := range targets {
			if errors.Is(err, target) {
				return true
			}
		}
		return false
	}
	switch {
	case is(nats.ErrNoServers):
		return fmt.Errorf("%w at %s: start the NATS server, or correct the URL", errNoListener, o.URL)
	case is(nats.ErrAuthorization, nats.ErrAuthExpired, nats.ErrAuthRevoked, nats.ErrAccountAuthExpired):
		return fmt.Errorf("NATS at %s refused the login: check the user and password, the token or the credentials file", o.URL)
	case errors.As(err, new(*tls.CertificateVerificationError)), is(nats.ErrSecureConnWanted), strings.Contains(err.Error(), "tls"):
		return fmt.Errorf("TLS with NATS at %s failed (%w): check the CA, the client certificate and the host name", o.URL, cause(err))
	case is(jetstream.ErrJetStreamNotEnabled, jetstream.ErrJetStreamNotEnabledForAccount, nats.ErrNoResponders):
		return fmt.Errorf("NATS at %s offers no JetStream: start it with -js, and check the account and the domain", o.URL)
	case errors.As(err, new(*jetstream.APIError)), is(nats.ErrMaxPayload):
		return fmt.Errorf("NATS at %s refused a request for stream %s (%w): check max_bytes, replicas and the server's limits", o.URL, o.Stream, err)
	case is(context.DeadlineExceeded, nats.ErrTimeout):
		return fmt.Errorf("NATS at %s does not answer: check the server and the network", o.URL)
	}
	return fmt.Errorf("cannot reach NATS at %s (%w): check the URL, the server and the network", o.URL, cause(err))
}

// cause strips the paths and the changing port numbers from a system error.
func cause(err error) error {
	if dns, ok := errors.AsType[*net.DNSError](err); ok && dns.IsNotFound {
		return errors.New("no such host")
	} else if ok {
		return errors.New("the name lookup failed")
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Err
	}
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return path.Err
	}
	return err
}

// settingError is a fault in the set-up, which waiting will not mend.
type settingError struct{ error }

func (e settingError) Unwrap() error { return e.error }

func settingErrorf(format string, v ...any) error { return settingError{fmt.Errorf(format, v...)} }

func isSettingError(err error) bool { return errors.As(err, new(settingError)) }
