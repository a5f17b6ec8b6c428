package publish_test

import (
	"bytes"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
)

// proxy stands between a publisher and a broker, to break things.
type proxy struct {
	url     string
	refuse  atomic.Bool // hang up on new connections
	loseAck atomic.Bool // hang up in place of the next ack, and refuse from then on
	dials   atomic.Int32
}

func startProxy(t *testing.T, b *broker) *proxy {
	listener := must(net.Listen("tcp", anyPort))
	t.Cleanup(func() { _ = listener.Close() })
	p := &proxy{url: "nats://" + listener.Addr().String()}
	go func(target string) {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go p.relay(conn, target)
		}
	}(strings.TrimPrefix(b.url, "nats://"))
	return p
}

func (p *proxy) relay(near net.Conn, target string) {
	defer func() { _ = near.Close() }()
	p.dials.Add(1)
	if p.refuse.Load() {
		return
	}
	far, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer func() { _ = far.Close() }()
	go func() { _, _ = io.Copy(far, near) }()
	for buf := make([]byte, 64<<10); ; {
		n, err := far.Read(buf)
		if bytes.Contains(buf[:n], []byte(`{"stream":"TUBELET",`)) && p.loseAck.CompareAndSwap(true, false) {
			p.refuse.Store(true)
			return
		}
		if _, writeErr := near.Write(buf[:n]); err != nil || writeErr != nil {
			return
		}
	}
}
