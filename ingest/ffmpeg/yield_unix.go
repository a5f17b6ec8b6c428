//go:build unix

package ffmpeg

import "syscall"

// Yield gives the child about a tenth of the usual share of a busy processor. It goes by the child's
// group, as Linux would otherwise change only one of its threads.
func (p *Process) Yield() { _ = syscall.Setpriority(syscall.PRIO_PGRP, p.pid, 10) }
