package publish_test

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"tubelet/publish"
)

func TestBadOptions(t *testing.T) {
	t.Parallel()
	url := startBroker(t).url
	junk := filepath.Join(t.TempDir(), "junk")
	check(t, os.WriteFile(junk, []byte("junk"), 0o600))
	for want, o := range map[string]publish.Options{
		`prefix "a.>" is not valid`:             {Prefix: "a.>"},
		`stream name "a.b" is not valid`:        {Stream: "a.b"},
		"cannot have 6 replicas":                {Replicas: 6},
		"max_age -1s is too short":              {MaxAge: -time.Second},
		"max_bytes 10 is too small":             {MaxBytes: 10},
		"are for an external NATS server":       {Token: "t"},
		"the NATS URL is not valid":             {URL: "http" + url[len("nats"):]},
		`cannot listen on "0.0.0.0:0"`:          {Dir: t.TempDir(), Listen: "0.0.0.0:0"},
		`cannot listen on ":0"`:                 {Dir: t.TempDir(), Listen: ":0"},
		"cannot use data folder":                {Dir: junk, Listen: anyPort},
		"cannot read the NATS credentials file": {URL: url, Dir: t.TempDir(), Creds: junk + "2"},
		"holds no NATS credentials":             {URL: url, Creds: junk},
		"holds no certificate":                  {URL: url, TLS: publish.TLS{CA: junk}},
		"set both":                              {URL: url, TLS: publish.TLS{Cert: junk}},
		"cannot load the NATS client":           {URL: url, TLS: publish.TLS{Cert: junk, Key: junk}},
		"check max_bytes":                       {URL: url, MaxBytes: 1 << 50},
	} {
		wantError(t, openError(t, o), want)
	}
}

func TestBusyPort(t *testing.T) {
	t.Parallel()
	busy := must(net.Listen("tcp", anyPort))
	defer func() { _ = busy.Close() }()
	o := publish.Options{Dir: t.TempDir(), Listen: busy.Addr().String()}
	wantError(t, openError(t, o), "stop the program that has the port")
	o.Listen = anyPort
	check(t, openError(t, o))
}

func TestDataFolder(t *testing.T) {
	t.Parallel()
	o := publish.Options{Dir: t.TempDir(), Listen: anyPort}
	p := open(t, o)
	send(t, p, "a.start")
	wantError(t, openError(t, o), "is in use by another tubelet")
	finish(t, p)
	check(t, filepath.WalkDir(o.Dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && runtime.GOOS != "windows" && must(d.Info()).Mode()&0o077 != 0 {
			t.Errorf("others may read %s", path)
		}
		return err
	}))

	check(t, os.WriteFile(filepath.Join(o.Dir, "outbox.db"), make([]byte, 1<<16), 0o600))
	wantError(t, openError(t, o), "move the file away")
	check(t, os.WriteFile(filepath.Join(o.Dir, "format"), []byte("2\n"), 0o600))
	wantError(t, openError(t, o), `has format "2"`)
}

func TestEmbeddedStreamFollowsTheOptions(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, c := range []struct {
		o        publish.Options
		maxAge   time.Duration
		maxBytes int64
	}{
		{publish.Options{}, publish.DefaultMaxAge, publish.DefaultMaxBytes},
		// No disk is as large as this limit.
		{publish.Options{MaxAge: time.Minute, MaxBytes: 1 << 60, Prefix: "home"}, time.Minute, 1 << 60},
	} {
		c.o.Dir, c.o.Listen = dir, anyPort
		p := open(t, c.o)
		send(t, p, publish.NewID()+".start")
		got := must(client(t, p.URL()).Stream(t.Context(), "TUBELET")).CachedInfo().Config
		if got.MaxAge != c.maxAge || got.MaxBytes != c.maxBytes || got.Storage != jetstream.FileStorage {
			t.Errorf("the stream is %+v", got)
		}
		finish(t, p)
	}
}

func TestExistingStream(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	stream := createStream(t, b.url, jetstream.StreamConfig{Name: "TUBELET", Subjects: []string{"tubelet.>"}, MaxAge: time.Hour})
	before := stream.CachedInfo().Config
	finish(t, open(t, publish.Options{URL: b.url, MaxAge: time.Minute}))
	if after := must(stream.Info(t.Context())).Config; !reflect.DeepEqual(before, after) {
		t.Errorf("the stream changed from %+v to %+v", before, after)
	}

	createStream(t, b.url, jetstream.StreamConfig{Name: "HALF", Subjects: []string{"half.event.>"}})
	wantError(t, openError(t, publish.Options{URL: b.url, Dir: t.TempDir(), Stream: "HALF", Prefix: "half"}), "does not store half.camera.*.status")
	wantError(t, openError(t, publish.Options{URL: b.url, Dir: t.TempDir(), Stream: "NEW"}), "another stream")
}

func TestDomain(t *testing.T) {
	t.Parallel()
	b := startBroker(t, func(o *server.Options) { o.JetStreamDomain = "hub" })
	check(t, openError(t, publish.Options{URL: b.url, Domain: "hub"}))
	wantError(t, openError(t, publish.Options{URL: b.url, Domain: "leaf"}), "offers no JetStream")
	b = startBroker(t, func(o *server.Options) { o.JetStream = false })
	wantError(t, openError(t, publish.Options{URL: b.url}), "offers no JetStream")
}

func TestFilesNeedNoServer(t *testing.T) {
	t.Parallel()
	p := open(t, publish.Options{OutboxSize: 1})
	send(t, p, "a.start", "a.1", "a.end", "b.start")
	p.Scores(publish.Scores{Camera: "hall"})
	if p.URL() != "" {
		t.Errorf("URL is %q", p.URL())
	}
	check(t, p.Close(expired()))
}

func TestFilesFailWithoutTheirServer(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	p := open(t, publish.Options{URL: b.url})
	b.stop()
	eventually(t, "it sees the outage", func() bool { return p.Health().Broker != nil })
	send(t, p, "a.start", "a.end")
	wantError(t, p.Close(expired()), "2 messages did not reach NATS and are lost")
	wantError(t, openError(t, publish.Options{URL: b.url}), "nothing listens at "+b.url)
}

func TestOpenStopsWithItsContext(t *testing.T) {
	t.Parallel()
	silent := must(net.Listen("tcp", anyPort))
	defer func() { _ = silent.Close() }()
	ctx, cancel := context.WithCancel(t.Context())
	accepted := make(chan net.Conn, 1)
	go func() {
		accepted <- must(silent.Accept())
		cancel()
	}()
	_, err := publish.Open(ctx, publish.Options{URL: silent.Addr().String(), Dir: t.TempDir()})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	check(t, (<-accepted).Close())
}
