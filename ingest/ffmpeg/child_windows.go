package ffmpeg

import (
	"os"
	"os/exec"
	"syscall"
)

// tether keeps the console's Ctrl-C from the child. An orphan ends when it finds its pipes closed.
func tether(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// widen does nothing, as only Linux lets a pipe's size be set.
func widen(*os.File) {}
