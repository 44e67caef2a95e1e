package page

import (
	"crypto/subtle"
	"net/http"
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

// gate lets through only the requests of whoever was given the address.
//
// The token is the first element of the path. There it survives a reload, and
// unlike a cookie it is not sent to the machine's other ports.
type gate struct {
	host, token string
	next        http.Handler
}

func (g gate) origin() string { return "http://" + g.host }
func (g gate) prefix() string { return "/" + g.token }

func (g gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range protectiveHeaders {
		w.Header().Set(name, value)
	}
	token, _, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch {
	case r.Host != g.host: // A site can point its own name at 127.0.0.1.
		http.Error(w, `wrong host; use the address that "yesman open --print" prints`, http.StatusForbidden)
	case !g.trustsOrigin(r):
		http.Error(w, "wrong origin; only the review page may ask this", http.StatusForbidden)
	case subtle.ConstantTimeCompare([]byte(token), []byte(g.token)) != 1:
		http.Error(w, `this address is incomplete or out of date; run "yesman open"`, http.StatusForbidden)
	case !hasSlash: // The page's links are relative.
		http.Redirect(w, r, g.prefix()+"/", http.StatusFound)
	default:
		http.StripPrefix(g.prefix(), g.next).ServeHTTP(w, r)
	}
}

// trustsOrigin allows no Origin only on a read, where browsers send none.
func (g gate) trustsOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return origin == g.origin() || origin == "" && (r.Method == http.MethodGet || r.Method == http.MethodHead)
}
