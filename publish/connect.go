package publish

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"os"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"
)

// timeout bounds each dial and each request.
const timeout = 5 * time.Second

// connect dials o.URL. The connection breaks when ctx ends.
func connect(ctx context.Context, o Options, extra ...nats.Option) (jetstream.JetStream, error) {
	options, err := loginOptions(o)
	if err != nil {
		return nil, err
	}
	options = append(options,
		nats.Name("tubelet"), nats.Timeout(timeout), nats.FlusherTimeout(timeout), nats.PingInterval(timeout),
		nats.SetCustomDialer(dialer{ctx}), nats.SkipHostLookup(),
		// The default handler prints to stderr; explain reports these errors instead.
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	nc, err := nats.Connect(o.URL, append(options, extra...)...)
	if err != nil {
		return nil, explain(o, nil, err)
	}
	var js jetstream.JetStream
	if o.Domain == "" {
		js, err = jetstream.New(nc)
	} else {
		js, err = jetstream.NewWithDomain(nc, o.Domain)
	}
	if err != nil {
		nc.Close()
	}
	return js, err
}

// Connect gives other uses a connection to the external server, which comes back after any outage. It
// holds nothing back meanwhile: a request fails rather than arrives late.
func Connect(ctx context.Context, o Options) (jetstream.JetStream, error) {
	o, err := o.resolve()
	if err != nil {
		return nil, err
	}
	return connect(ctx, o, nats.MaxReconnects(-1), nats.ReconnectWait(250*time.Millisecond), nats.ReconnectBufSize(-1), nats.IgnoreAuthErrorAbort(),
		nats.Timeout(2*time.Second), nats.PingInterval(time.Second), nats.MaxPingsOutstanding(3))
}

// loginOptions reads the files for each connection, so renewed ones are picked up.
func loginOptions(o Options) ([]nats.Option, error) {
	options := []nats.Option{nats.UserInfo(o.User, o.Password), nats.Token(o.Token)}
	if o.Creds != "" {
		// The path is left out: people paste the credentials themselves in its place.
		creds, err := os.ReadFile(o.Creds)
		if err != nil {
			return nil, settingErrorf("cannot read the NATS credentials file (%w): check its path", cause(err))
		}
		if _, err := nkeys.ParseDecoratedUserNKey(creds); err != nil {
			return nil, settingErrorf("%s holds no NATS credentials: give a user's .creds file", o.Creds)
		}
		options = append(options, nats.UserCredentials(o.Creds))
	}
	if o.TLS == (TLS{}) {
		return options, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if o.TLS.CA != "" {
		pem, err := os.ReadFile(o.TLS.CA)
		if err != nil {
			return nil, settingErrorf("cannot read the NATS CA file %s (%w): check its path", o.TLS.CA, cause(err))
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, settingErrorf("%s holds no certificate: give the NATS CA in PEM form", o.TLS.CA)
		}
	}
	if o.TLS.Cert != "" {
		cert, err := tls.LoadX509KeyPair(o.TLS.Cert, o.TLS.Key)
		if err != nil {
			return nil, settingErrorf("cannot load the NATS client certificate and key (%w): give both as PEM files", cause(err))
		}
		config.Certificates = []tls.Certificate{cert}
	}
	return append(options, nats.Secure(config)), nil
}

// dialer ties connections to a context, which nats.go does not take: a stop
// must not wait for a server that accepts and then says nothing.
type dialer struct{ ctx context.Context }

func (d dialer) Dial(network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: timeout}).DialContext(d.ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &boundConn{conn, context.AfterFunc(d.ctx, func() { _ = conn.Close() })}, nil
}

type boundConn struct {
	net.Conn
	unbind func() bool
}

func (c *boundConn) Close() error {
	c.unbind()
	return c.Conn.Close()
}
