package publish_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"tubelet/publish"
)

const secret = "hush@#/:%+,x"

// wantRoundTrip publishes and follows with the same options.
func wantRoundTrip(t *testing.T, o publish.Options) {
	t.Helper()
	p := open(t, o)
	id := publish.NewID()
	send(t, p, id+".start", id+".end")
	finish(t, p)
	if events := replay(t, o, publish.Filter{}); len(events) < 2 || events[len(events)-1].ID != id {
		t.Errorf("read back %v", names(events...))
	}
	if strings.Contains(p.URL(), "hush") {
		t.Errorf("URL is %s", p.URL())
	}
}

func withLogin(b *broker, login string) string {
	return strings.Replace(b.url, "://", "://"+login+"@", 1)
}

func TestPasswordAndToken(t *testing.T) {
	t.Parallel()
	b := startBroker(t, func(o *server.Options) { o.Username, o.Password = "ann", secret })
	wantRoundTrip(t, publish.Options{URL: b.url, User: "ann", Password: secret})
	wantRoundTrip(t, publish.Options{URL: withLogin(b, "ann:"+secret)})
	wantRoundTrip(t, publish.Options{URL: withLogin(b, url.UserPassword("ann", secret).String())})
	wantRoundTrip(t, publish.Options{URL: withLogin(b, "ann:"+secret) + ", " + withLogin(b, "ann:"+secret)})

	b = startBroker(t, func(o *server.Options) { o.Authorization = "hush" })
	wantRoundTrip(t, publish.Options{URL: b.url, Token: "hush"})
	wantRoundTrip(t, publish.Options{URL: withLogin(b, "hush")})
}

func TestSecretsDoNotShow(t *testing.T) {
	t.Parallel()
	b := startBroker(t, func(o *server.Options) { o.Authorization = "other" })
	for _, o := range []publish.Options{
		{URL: withLogin(b, "ann:"+secret)},
		{URL: withLogin(b, "hush")},
		{URL: b.url + "?token=hush"},
		{URL: b.url + "/hush"},
		{URL: "nats://ann:hush"},
		{URL: b.url, Creds: "hush"},
	} {
		if err := openError(t, o); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("got error %v", err)
		}
	}
}

func TestRefusedLoginIsRetried(t *testing.T) {
	t.Parallel()
	b := startBroker(t, func(o *server.Options) { o.Authorization = "other" })
	proxy := startProxy(t, b)
	var log logBook
	p := open(t, publish.Options{URL: proxy.url, Token: "hush", Dir: t.TempDir(), Logger: log.logger()})
	send(t, p, "a.start", "a.end")
	wantError(t, p.Health().Broker, "refused the login")
	eventually(t, "it has tried four times", func() bool { return proxy.dials.Load() >= 4 })
	b.stop()
	b.options.Authorization = "hush"
	b.start()
	finish(t, p)
	wantStored(t, withLogin(b, "hush"), "a.start", "a.end")
	if log.count("hush") > 0 {
		t.Error("the token is in the log")
	}
}

func TestRestrictedUser(t *testing.T) {
	t.Parallel()
	b := startBroker(t, func(o *server.Options) {
		o.Users = []*server.User{{Username: "ann", Password: "hush", Permissions: &server.Permissions{
			Subscribe: &server.SubjectPermission{Allow: []string{"_INBOX.>"}},
			Publish: &server.SubjectPermission{Allow: []string{
				"tubelet.>", "$JS.API.STREAM.INFO.TUBELET", "$JS.API.STREAM.CREATE.TUBELET", "$JS.API.STREAM.MSG.GET.TUBELET",
			}},
		}}}
	})
	o := publish.Options{URL: withLogin(b, "ann:hush"), Dir: t.TempDir()}
	// What waits across a restart is looked up in the stream before it is sent.
	b.stop()
	p := open(t, o)
	send(t, p, "a.start", "a.end")
	wantError(t, p.Close(expired()), "2 messages")
	b.start()
	finish(t, open(t, o))

	o.Dir, o.Stream = "", "OTHER"
	wantError(t, openError(t, o), "widen this user's permissions")
}

func TestCredentialsFile(t *testing.T) {
	t.Parallel()
	operator, account, system, user := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateAccount()), must(nkeys.CreateUser())
	resolver := &server.MemAccResolver{}
	limited := jwt.NewAccountClaims(must(account.PublicKey()))
	limited.Limits.DiskStorage, limited.Limits.MemoryStorage = jwt.NoLimit, jwt.NoLimit
	for _, claims := range []*jwt.AccountClaims{limited, jwt.NewAccountClaims(must(system.PublicKey()))} {
		check(t, resolver.Store(claims.Subject, must(claims.Encode(operator))))
	}
	b := startBroker(t, func(o *server.Options) {
		o.TrustedKeys, o.AccountResolver, o.SystemAccount = []string{must(operator.PublicKey())}, resolver, must(system.PublicKey())
	})
	token := must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account))
	creds := filepath.Join(t.TempDir(), "user.creds")
	check(t, os.WriteFile(creds, must(jwt.FormatUserConfig(token, must(user.Seed()))), 0o600))

	wantRoundTrip(t, publish.Options{URL: b.url, Creds: creds})
	wantError(t, openError(t, publish.Options{URL: b.url}), "refused the login")
}

// selfSigned makes one certificate that serves as authority, server and client.
func selfSigned(t *testing.T) publish.TLS {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	check(t, err)
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		check(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	cert := write("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, public, private)))
	return publish.TLS{CA: cert, Cert: cert, Key: write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(private)))}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	files := selfSigned(t)
	b := startBroker(t, func(o *server.Options) {
		o.TLSConfig = must(server.GenTLSConfig(&server.TLSConfigOpts{CertFile: files.Cert, KeyFile: files.Key, CaFile: files.CA, Verify: true}))
		o.TLSVerify, o.TLSTimeout = true, testTimeout.Seconds()
	})
	wantRoundTrip(t, publish.Options{URL: b.url, TLS: files})
	wantError(t, openError(t, publish.Options{URL: b.url, TLS: selfSigned(t)}), "check the CA")
	// The server refuses after the handshake, so the client sees an alert or a hang-up.
	wantError(t, openError(t, publish.Options{URL: b.url, TLS: publish.TLS{CA: files.CA}}), "NATS at "+b.url)
	wantError(t, openError(t, publish.Options{URL: startBroker(t).url, TLS: files}), "TLS with NATS")
}
