package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// cable is a proxy in front of a camera or a broker, which can be cut or can go silent.
type cable struct {
	net.Listener
	delay sync.RWMutex // while it is locked, what is sent either way waits

	mu           sync.Mutex
	cut, stalled bool
	conns        map[net.Conn]bool // false once it has stalled, which a connection never recovers from
}

func newCable(t *testing.T, target string) *cable {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	c := &cable{Listener: l, conns: map[net.Conn]bool{}}
	t.Cleanup(func() { _ = l.Close() })
	go func() {
		for near, err := l.Accept(); err == nil; near, err = l.Accept() {
			go c.carry(near, target)
		}
	}()
	return c
}

func (c *cable) carry(near net.Conn, target string) {
	defer func() { _ = near.Close() }()
	far, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer func() { _ = far.Close() }()
	c.mu.Lock()
	cut := c.cut
	c.conns[near] = !c.stalled
	c.mu.Unlock()
	if !cut {
		go func() {
			_, _ = io.Copy(delayed{c, strand{c, near}}, far)
			_ = near.Close()
		}()
		_, _ = io.Copy(delayed{c, far}, near)
	}
	c.mu.Lock()
	delete(c.conns, near)
	c.mu.Unlock()
}

type delayed struct {
	cable *cable
	to    io.Writer
}

func (d delayed) Write(p []byte) (int, error) {
	d.cable.delay.RLock()
	defer d.cable.delay.RUnlock()
	return d.to.Write(p)
}

// strand swallows the answers on a connection that has stalled. To a broker, that is a lost ack.
type strand struct {
	cable *cable
	near  net.Conn
}

func (s strand) Write(p []byte) (int, error) {
	s.cable.mu.Lock()
	flowing := s.cable.conns[s.near]
	s.cable.mu.Unlock()
	if !flowing {
		return len(p), nil
	}
	return s.near.Write(p)
}

func (c *cable) set(cut, stalled bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cut, c.stalled = cut, stalled
	for conn := range c.conns {
		if cut {
			_ = conn.Close()
		} else if stalled {
			c.conns[conn] = false
		}
	}
}

func children(pid int) (pids []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	if lists == nil {
		panic("this kernel does not list a process's children")
	}
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(text)) {
			child, _ := strconv.Atoi(field)
			pids = append(pids, child)
		}
	}
	return pids
}

// residentMB is 0 for a process that has ended, whether or not it has been reaped.
func residentMB(pid int) int {
	var size, pages int
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	_, _ = fmt.Sscan(string(text), &size, &pages)
	return pages * os.Getpagesize() / 1e6
}
