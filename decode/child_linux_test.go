package decode_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"tubelet/decode"
	"tubelet/ingest"
	"tubelet/internal/testcam"
)

// child returns the id of the parent's child whose command line holds mark.
func child(t *testing.T, parent int, mark string) int {
	t.Helper()
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range paths {
		status, _ := os.ReadFile(dir + "/status")
		if !strings.Contains(string(status), fmt.Sprintf("PPid:\t%d\n", parent)) {
			continue
		}
		if args, _ := os.ReadFile(dir + "/cmdline"); strings.Contains(string(args), mark) {
			pid, _ := strconv.Atoi(filepath.Base(dir))
			return pid
		}
	}
	t.Fatalf("no child with %q", mark)
	return 0
}

func TestKilledOrHungDecoderIsReplaced(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			src := camera(t, video(t, "a.mp4", pattern+h264), testcam.Options{})
			o := decode.Options{Rate: 4, Short: 700 + int(signal), Timeout: 3 * time.Second} // a size to know the child by
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			out := make(chan decode.Frame)
			var reasons []ingest.Reason
			go func() {
				defer close(out)
				_ = ingest.Watch(ctx, src, func(ctx context.Context, s *ingest.Session) error {
					return decode.Packets(ctx, s, o, out)
				}, func(s ingest.Status) { reasons = append(reasons, s.Reason) })
			}()
			<-out
			must(t, syscall.Kill(child(t, os.Getpid(), fmt.Sprintf("round(%d*", o.Short)), signal))
			for f := range out {
				if f.Time == 0 {
					cancel()
				}
			}
			if got := fmt.Sprint(reasons); got != "[connected decoder_failed connected]" {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestAYieldingDecoderHasALowPriority(t *testing.T) {
	t.Parallel()
	path, out := video(t, "a.mp4", pattern+h264), make(chan decode.Frame)
	go func() { _ = decode.File(t.Context(), path, decode.Options{Short: 698, Yield: true}, out) }()
	<-out
	// Linux gives 20 less the niceness.
	if got, err := syscall.Getpriority(syscall.PRIO_PGRP, child(t, os.Getpid(), "round(698*")); err != nil || got > 10 {
		t.Errorf("got %d, %v", got, err)
	}
}

func TestChildDiesWithTheProgram(t *testing.T) {
	if path := os.Getenv("DECODE_AND_WAIT"); path != "" {
		out := make(chan decode.Frame)
		go func() { <-out; fmt.Println("decoding") }()
		must(t, decode.File(t.Context(), path, decode.Options{Short: 224}, out))
	}
	t.Parallel()
	program := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestChildDiesWithTheProgram$")
	program.Env = append(os.Environ(), "DECODE_AND_WAIT="+video(t, "a.mp4", pattern+h264))
	stdout, err := program.StdoutPipe()
	must(t, err)
	must(t, program.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	pid := child(t, program.Process.Pid, "ffmpeg")
	if group, _ := syscall.Getpgid(pid); group != pid {
		t.Error("FFmpeg shares the program's process group, and so its Ctrl-C")
	}
	must(t, program.Process.Kill())
	_ = program.Wait()
	for range 200 {
		if args, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); len(args) == 0 {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Error("FFmpeg outlived the program")
}
