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
	"time"

	"golang.org/x/sys/unix"
)

// cable is a proxy in front of a camera or a broker, which can be cut or can go silent.
type cable struct {
	net.Listener
	delay sync.RWMutex // while it is locked, what is sent either way waits

	mu           sync.Mutex
	target       string
	cut, stalled bool
	conns        map[net.Conn]bool // false once it has stalled, which a connection never recovers from
}

func newCable(t *testing.T, target string) *cable {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	c := &cable{Listener: l, target: target, conns: map[net.Conn]bool{}}
	t.Cleanup(func() { _ = l.Close() })
	go func() {
		for near, err := l.Accept(); err == nil; near, err = l.Accept() {
			go c.carry(near)
		}
	}()
	return c
}

func (c *cable) carry(near net.Conn) {
	defer func() { _ = near.Close() }()
	c.mu.Lock()
	target := c.target
	c.mu.Unlock()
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

// plug moves the far end, which drops the connections.
func (c *cable) plug(target string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.target = target
	for conn := range c.conns {
		_ = conn.Close()
	}
}

// fillDisk makes each of a program's writes to a file fail, until the function that it returns is called.
func fillDisk(t *testing.T, r *running) (free func()) {
	var usual unix.Rlimit
	must(t, unix.Prlimit(r.Process.Pid, unix.RLIMIT_FSIZE, nil, &usual))
	must(t, unix.Prlimit(r.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Max: usual.Max}, nil))
	return func() { must(t, unix.Prlimit(r.Process.Pid, unix.RLIMIT_FSIZE, &usual, nil)) }
}

// stopReading leaves a program's standard output (1) or log (2) unread, until the function that it returns is called.
// The pipe is filled first, as the program would take long to do that.
func stopReading(t *testing.T, r *running, fd int) (resume func()) {
	hold := &r.out.hold
	if fd == 2 {
		hold = &r.log.hold
	}
	hold.Lock()
	resume = sync.OnceFunc(hold.Unlock)
	t.Cleanup(resume)
	pipe, err := unix.Open(fmt.Sprintf("/proc/%d/fd/%d", r.Process.Pid, fd), unix.O_WRONLY|unix.O_NONBLOCK, 0)
	must(t, err)
	defer unix.Close(pipe) //nolint:errcheck // a pipe
	blank := []byte(strings.Repeat(" ", 63) + "\n")
	for range 3 { // the reader takes one more gulp
		for err = nil; err == nil; {
			_, err = unix.Write(pipe, blank)
		}
		time.Sleep(20 * time.Millisecond)
	}
	return resume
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
