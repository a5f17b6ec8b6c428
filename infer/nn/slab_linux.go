package nn

import "golang.org/x/sys/unix"

// adviseHugePages is a hint: a refusal costs only speed.
func adviseHugePages(b []byte) { _ = unix.Madvise(b, unix.MADV_HUGEPAGE) }
