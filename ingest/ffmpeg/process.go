// Package ffmpeg runs the FFmpeg program as a child that cannot outlive its parent.
package ffmpeg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// ErrMissing says that FFmpeg is not installed, and how to install it.
var ErrMissing = errors.New("FFmpeg was not found on PATH; install version 5.1 or later with: " + installCommand())

func installCommand() string {
	switch runtime.GOOS {
	case "darwin":
		return "brew install ffmpeg"
	case "windows":
		return "winget install ffmpeg"
	}
	return "sudo apt install ffmpeg"
}

// Find returns ErrMissing if there is no FFmpeg to run.
func Find() error {
	if _, err := exec.LookPath("ffmpeg"); err != nil {
		return ErrMissing
	}
	return nil
}

// Process is a running FFmpeg. Close it when done.
type Process struct {
	// Stdout is the child's standard output.
	Stdout *os.File

	pid  int
	log  log
	kill context.CancelFunc
	done chan struct{}
	err  error
}

// Start runs FFmpeg until it ends, ctx ends or Close is called. onLine is given each line that FFmpeg
// logs once its input is open. Both stdin and onLine may be nil, and neither may block after ctx ends.
func Start(ctx context.Context, args []string, stdin io.Reader, onLine func([]byte)) (*Process, error) {
	if err := Find(); err != nil {
		return nil, err
	}
	stdout, childOut, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("cannot start FFmpeg: %w", err)
	}
	defer func() { _ = childOut.Close() }()
	widen(childOut)

	ctx, kill := context.WithCancel(ctx)
	p := &Process{Stdout: stdout, kill: kill, done: make(chan struct{})}
	p.log.opened, p.log.onLine = make(chan struct{}), onLine
	cmd := exec.CommandContext(ctx, "ffmpeg", slices.Concat([]string{"-hide_banner", "-nostdin", "-nostats", "-loglevel", "repeat+info"}, args)...)
	// The log is parsed, so it must be plain. A report file would hold a source's password.
	cmd.Env = append(os.Environ(), "AV_LOG_FORCE_NOCOLOR=1")
	cmd.Env = slices.DeleteFunc(cmd.Env, func(v string) bool { return strings.HasPrefix(v, "FFREPORT=") })
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, childOut, &p.log
	tether(cmd)

	started := make(chan error)
	go func() {
		// Linux kills the child when the thread that started it ends, so that thread is kept.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.done)
		if err := cmd.Start(); err != nil {
			started <- err
			return
		}
		p.pid = cmd.Process.Pid
		close(started)
		p.err = cmd.Wait()
	}()
	if err := <-started; err != nil {
		_ = p.Close()
		return nil, fmt.Errorf("cannot start FFmpeg: %w", err)
	}
	return p, nil
}

// Done is closed once the child has ended and its whole log has been read.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for the child to end, and returns an error unless it succeeded.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Killed waits for the child to end, and reports whether a signal ended it.
func (p *Process) Killed() bool {
	exit, ok := errors.AsType[*exec.ExitError](p.Wait())
	return ok && !exit.Exited()
}

// Close kills the child if it still runs, and waits for it.
func (p *Process) Close() error {
	p.kill()
	<-p.done
	return p.Stdout.Close()
}
