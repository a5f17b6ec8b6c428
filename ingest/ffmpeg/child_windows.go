package ffmpeg

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// tether keeps the console's Ctrl-C from the child. An orphan ends when it finds its pipes closed.
func tether(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// widen does nothing, as only Linux lets a pipe's size be set.
func widen(*os.File) {}

// Yield gives the child a lower priority.
func (p *Process) Yield() {
	if child, err := windows.OpenProcess(windows.PROCESS_SET_INFORMATION, false, uint32(p.pid)); err == nil {
		_ = windows.SetPriorityClass(child, windows.BELOW_NORMAL_PRIORITY_CLASS)
		_ = windows.CloseHandle(child)
	}
}
