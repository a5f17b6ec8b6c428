//go:build unix && !linux

package ffmpeg

import (
	"os"
	"os/exec"
	"syscall"
)

// tether keeps the terminal's Ctrl-C from the child. An orphan ends when it finds its pipes closed.
func tether(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
}

// widen does nothing, as only Linux lets a pipe's size be set.
func widen(*os.File) {}
