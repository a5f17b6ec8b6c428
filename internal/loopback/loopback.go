// Package loopback tells the addresses that only this machine can reach.
package loopback

import (
	"net/netip"
	"net/url"
	"strings"
)

// Is reports whether a host, with or without a port, is this machine's alone.
func Is(address string) bool {
	host := (&url.URL{Host: address}).Hostname()
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

// Parse reads a host and a port. It fails unless the host is this machine's alone.
func Parse(address string) (netip.AddrPort, bool) {
	parsed, err := netip.ParseAddrPort(strings.Replace(address, "localhost:", "127.0.0.1:", 1))
	return parsed, err == nil && Is(address)
}
