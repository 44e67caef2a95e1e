package machine

import (
	"net/netip"
	"strings"
)

// IsLocal reports whether a URL or a host name stands for this machine.
func IsLocal(address string) bool {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	host, _, _ := strings.Cut(address, "/")
	host = host[strings.LastIndexByte(host, '@')+1:]
	if port := strings.LastIndexByte(host, ':'); port >= 0 && !strings.HasSuffix(host, "]") {
		host = host[:port]
	}
	ip, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return strings.HasSuffix("."+strings.ToLower(host), ".localhost") || err == nil && (ip.IsLoopback() || ip.IsUnspecified())
}
