//go:build !linux

package nn

func adviseHugePages([]byte) {}
