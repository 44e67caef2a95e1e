package machine

import (
	"net/netip"
	"strings"
)

// IsLocal reports whether a URL or a host name stands for this machine.
func IsLocal(address string) bool {
	host := hostOf(address)
	ip, err := netip.ParseAddr(host)
	return strings.HasSuffix("."+host, ".localhost") || host == "host.docker.internal" || err == nil && (ip.IsLoopback() || ip.IsUnspecified())
}

// IsRemote reports whether a URL or a host name stands for another machine. A name without a dot is more likely a container's.
func IsRemote(address string) bool {
	return strings.Contains(strings.Trim(hostOf(address), "."), ".") && !IsLocal(address)
}

func hostOf(address string) string {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	host, _, _ := strings.Cut(address, "/")
	host = host[strings.LastIndexByte(host, '@')+1:]
	if port := strings.LastIndexByte(host, ':'); port >= 0 && !strings.HasSuffix(host, "]") {
		host = host[:port]
	}
	return strings.ToLower(strings.Trim(host, "[]"))
}
