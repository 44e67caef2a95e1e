package config

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"yesman/internal/platform/lazy"
)

// hostSyntax is ASCII only: other letters have look-alikes, and some change
// into ASCII ones when they are lower-cased.
const hostSyntax = `([\w-]+(\.[\w-]+)*\.?|\[[[:xdigit:]:.]+\])(:\d{1,5})?$`

var (
	plainHost   = lazy.Regexp(`^` + hostSyntax)
	hostPattern = lazy.Regexp(`^(\*\.)?` + hostSyntax)
	usualPorts  = map[string]string{"http": "80", "https": "443"}
)

// AllowsURL reports whether the agent may open rawURL: any URL if URLs is set,
// and otherwise a web address whose host is in URLHosts. "*.python.org" covers
// every name under python.org, and an entry without a port covers every port.
func (a Accept) AllowsURL(rawURL string) bool {
	if a.URLs {
		return true
	}
	// Parsers disagree about the host of a URL with a backslash or a user name,
	// and the one that will fetch it is not ours.
	u, err := url.Parse(rawURL)
	if err != nil || u.User != nil || strings.Contains(rawURL, `\`) {
		return false
	}
	usualPort, isWeb := usualPorts[u.Scheme]
	if !isWeb || !plainHost().MatchString(u.Host) {
		return false
	}
	name, port := splitHost(u.Host)
	port = cmp.Or(port, usualPort)
	return slices.ContainsFunc(a.URLHosts, func(listed string) bool {
		listedName, listedPort := splitHost(listed)
		suffix, isWildcard := strings.CutPrefix(listedName, "*")
		return (name == listedName || isWildcard && strings.HasSuffix(name, suffix)) &&
			(listedPort == "" || listedPort == port)
	})
}

func splitHost(host string) (name, port string) {
	u := url.URL{Host: strings.ToLower(host)}
	return strings.TrimSuffix(u.Hostname(), "."), u.Port()
}
