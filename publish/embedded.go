package publish

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"tubelet/internal/loopback"

	"github.com/nats-io/nats-server/v2/server"
)

var errStoreFull = errors.New("the embedded NATS server cannot write")

// embedded is a JetStream server inside this process.
type embedded struct {
	addr   netip.AddrPort
	dir    string
	logger *slog.Logger
	server *server.Server
	log    *serverLog
}

func startEmbedded(o Options) (*embedded, error) {
	addr, err := embeddedAddress(o.Listen)
	if err != nil {
		return nil, err
	}
	e := &embedded{addr: addr, dir: filepath.Join(o.Dir, "nats"), logger: o.Logger}
	if err := os.MkdirAll(e.dir, 0o700); err != nil {
		return nil, unusableFolder(o.Dir, err)
	}
	if err := e.start(); err != nil {
		return nil, err
	}
	return e, nil
}

// embeddedAddress refuses any but loopback, because the embedded server asks for no login.
func embeddedAddress(listen string) (netip.AddrPort, error) {
	addr, isLoopback := loopback.Parse(listen)
	if !isLoopback {
		return addr, fmt.Errorf("the embedded NATS server cannot listen on %q: use a loopback address such as %s, or an external server with --nats", listen, DefaultListen)
	}
	return addr, nil
}

func (e *embedded) start() error {
	// Trying the port first gives the system's own error, before the store is read.
	probe, err := net.Listen("tcp", e.addr.String())
	if err != nil {
		return fmt.Errorf("the embedded NATS server cannot listen on %s (%w): stop the program that has the port, or if it is NATS, use it with --nats %s", e.addr, cause(err), e.url())
	}
	_ = probe.Close()

	port := int(e.addr.Port())
	if port == 0 {
		port = server.RANDOM_PORT
	}
	e.server, err = server.NewServer(&server.Options{
		Host: e.addr.Addr().String(), Port: port, NoSigs: true,
		JetStream: true, StoreDir: e.dir,
		// An ack empties the outbox, so the message must survive a power cut by then.
		SyncAlways: true,
		// Left to itself, the server refuses a stream whose limit is above the free space.
		JetStreamMaxStore: 1 << 62, JetStreamMaxMemory: 64 << 20,
	})
	if err != nil {
		return fmt.Errorf("the embedded NATS server cannot start: %w", err)
	}
	e.log = &serverLog{logger: e.logger}
	e.server.SetLogger(e.log, false, false)
	e.server.Start()
	if e.log.fatal.Load() || !e.server.ReadyForConnections(10*time.Second) {
		problem := e.log.problem()
		e.stop()
		return fmt.Errorf("the embedded NATS server cannot start (%s): check %s and its disk", problem, e.dir)
	}
	e.addr = netip.AddrPortFrom(e.addr.Addr(), uint16(e.server.Addr().(*net.TCPAddr).Port))
	return nil
}

// revive restarts a server that has reported an error, once the disk takes
// writes: after one failed write, JetStream refuses all others.
func (e *embedded) revive() error {
	if e.server.Running() && e.log.problem() == "" {
		return nil
	}
	probe := filepath.Join(e.dir, "probe")
	err := os.WriteFile(probe, make([]byte, 1<<20), 0o600)
	_ = os.Remove(probe)
	if err != nil {
		// With JetStream off, no copy sent past the stream can land in it out of order.
		if err := e.server.ShutdownJetStream(); err != nil {
			return err
		}
		return fmt.Errorf("%w to %s (%w): free some space", errStoreFull, e.dir, cause(err))
	}
	e.stop()
	return e.start()
}

func (e *embedded) stop() {
	e.server.Shutdown()
	e.server.WaitForShutdown()
}

func (e *embedded) url() string { return "nats://" + e.addr.String() }

// serverLog keeps the server's last error, and passes warnings on at debug
// level: what they mean for delivery is reported by the publisher.
type serverLog struct {
	logger *slog.Logger
	last   atomic.Pointer[string]
	fatal  atomic.Bool
}

func (l *serverLog) problem() string {
	if last := l.last.Load(); last != nil {
		return *last
	}
	return ""
}

func (l *serverLog) Fatalf(format string, v ...any) {
	l.Errorf(format, v...)
	l.fatal.Store(true)
}

func (l *serverLog) Errorf(format string, v ...any) {
	l.last.Store(new(fmt.Sprintf(format, v...)))
	l.Warnf(format, v...)
}

func (l *serverLog) Warnf(format string, v ...any) {
	l.logger.Debug("embedded NATS server", "says", fmt.Sprintf(format, v...))
}

func (*serverLog) Noticef(string, ...any) {}
func (*serverLog) Debugf(string, ...any)  {}
func (*serverLog) Tracef(string, ...any)  {}
