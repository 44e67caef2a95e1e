package page

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Trusted Types with no policy makes the browser refuse innerHTML and its kin.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

var protectiveHeaders = map[string]string{
	"Content-Security-Policy":      contentPolicy,
	"X-Frame-Options":              "DENY",
	"X-Content-Type-Options":       "nosniff",
	"Referrer-Policy":              "no-referrer",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Cache-Control":                "no-store",
}

// ticketFolder stands in a one-time address where the token stands in any other.
const ticketFolder = "once"

// gate lets through only the requests of whoever was given an address.
//
// The token is the first element of the path. There it survives a reload, and
// unlike a cookie it is not sent to the machine's other ports.
type gate struct {
	passes *passes
	next   http.Handler
}

func (g gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range protectiveHeaders {
		w.Header().Set(name, value)
	}
	token, rest, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch {
	case !isLoopback(r.Host): // A web site can point its own name at 127.0.0.1.
		http.Error(w, "wrong host; open the page as 127.0.0.1 or localhost", http.StatusForbidden)
	case !hasOwnOrigin(r):
		http.Error(w, "wrong origin; only the review page may ask this", http.StatusForbidden)
	case token == ticketFolder:
		g.admit(w, r, rest)
	case !g.passes.hasToken(token):
		http.Error(w, `this address is incomplete or out of date; run "yesman open"`, http.StatusForbidden)
	case !hasSlash: // The page's links are relative.
		http.Redirect(w, r, "/"+token+"/", http.StatusFound)
	default:
		http.StripPrefix("/"+token, g.next).ServeHTTP(w, r)
	}
}

// admit sends the bearer of a ticket on to an address that lasts. The browser keeps the fragment.
func (g gate) admit(w http.ResponseWriter, r *http.Request, ticket string) {
	if r.Method != http.MethodGet || isFromOtherUser(r) {
		http.Error(w, `only your own browser can use this address; "yesman open --print" gives one for any other`, http.StatusForbidden)
		return
	}
	token, ok := g.passes.redeem(ticket)
	if !ok {
		http.Error(w, `this address works once, and for a minute; open the page again from the menu, or run "yesman open"`, http.StatusForbidden)
		return
	}
	http.Redirect(w, r, "/"+token+"/", http.StatusSeeOther)
}

// isLoopback takes any port, since the page may have been forwarded to another.
func isLoopback(host string) bool {
	name := strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
	address, err := netip.ParseAddr(name)
	return err == nil && address.IsLoopback() || name == "localhost" || strings.HasSuffix(name, ".localhost")
}

// hasOwnOrigin allows no Origin only on a read, where browsers send none.
func hasOwnOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return strings.EqualFold(origin, "http://"+r.Host) || origin == "" && (r.Method == http.MethodGet || r.Method == http.MethodHead)
}
