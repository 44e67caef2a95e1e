package page

import (
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"

	"yesman/internal/agent"
	"yesman/internal/config"
)

var (
	reads = []string{
		"", "web/main.js", "web/base.css", "icons/app.png", "icons/needs-you.png",
		"history?last=1", "runs?last=1", "fate?id=a", "web/terms.js", "timeline?started=2026-01-01T00:00:00Z", "settings",
	}
	// requests has a good body for every route that reaches the engine, and edits for those that only write the settings.
	requests = map[string]string{
		"accept": `{"id":"a"}`, "allow": `{"id":"a"}`, "reject": `{"id":"a"}`, "answer": `{"id":"q","replies":[{"text":"yes"}]}`,
		"stop": `{"id":"c1"}`, "continue": `{"id":"c1"}`, "dismiss": `{"id":"c1"}`, "quota": `{}`, "away": `{"on":true,"agreed":["q"]}`,
		"switch": `{"id":"` + idOf(shop) + `","paused":true}`, "switch-all": `{"paused":true}`,
	}
	edits = map[string]string{
		"setting": `{"key":"notifications","value":"off"}`, "rule": `{"id":"publish","on":false}`,
		"start-paused": `{"id":"` + idOf(shop) + `","on":true}`, "disallow": `{"id":"` + allowedID(config.AllowedCommand{Command: "ls"}) + `"}`,
	}
)

const allowsLs = "guard.allow_exact = ['ls']\n"

func changes() map[string]string {
	all := maps.Clone(requests)
	maps.Copy(all, edits)
	return all
}

// changeable is a fixture in which each of changes would change something.
func changeable(t *testing.T) *fixture {
	t.Helper()
	f := newFixture(t, heldCommand("a", "git reset --hard"), question("q", agent.Question{Text: "Go on?"}))
	f.writeSettings(allowsLs)
	return f
}

func (f *fixture) wantUnchanged() {
	f.tb.Helper()
	f.wantCalls()
	if text := f.settingsText(); text != allowsLs {
		f.tb.Errorf("the settings were changed:\n%s", text)
	}
}

type reply struct {
	status int
	header http.Header
	body   string
}

// request is made as the page would make it, and then tampered with.
func (f *fixture) request(method, route, body string, tamper ...func(*http.Request)) reply {
	f.tb.Helper()
	request, err := http.NewRequestWithContext(f.tb.Context(), method, f.address+route, strings.NewReader(body))
	if err != nil {
		f.tb.Fatal(err)
	}
	if method == http.MethodPost {
		request.Header.Set("Origin", "http://"+request.URL.Host)
	}
	for _, change := range tamper {
		change(request)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		f.tb.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		f.tb.Fatal(err)
	}
	return reply{response.StatusCode, response.Header, string(content)}
}

func (f *fixture) get(route string) reply        { return f.request(http.MethodGet, route, "") }
func (f *fixture) post(route, body string) reply { return f.request(http.MethodPost, route, body) }
func (f *fixture) token() string                 { return path.Base(f.address) }

func (r reply) want(tb testing.TB, status int, words string) {
	tb.Helper()
	if r.status != status || !strings.Contains(r.body, words) {
		tb.Errorf("got %d %.200q, want %d with %q", r.status, r.body, status, words)
	}
}

// at makes a request look as it does from a page that was opened under another host.
func at(host string) func(*http.Request) {
	return func(r *http.Request) {
		r.Host = host
		if r.Header.Get("Origin") != "" {
			r.Header.Set("Origin", "http://"+host)
		}
	}
}

func TestWorksUnderAnyLoopbackNameAndPort(t *testing.T) {
	for _, host := range []string{"localhost:8080", "LOCALHOST:1", "localhost", "127.0.0.1:9000", "127.0.0.2:9000", "[::1]:9000", "yesman.localhost:9000"} {
		f := changeable(t)
		f.request(http.MethodGet, "", "", at(host)).want(t, http.StatusOK, "<title>")
		f.request(http.MethodPost, "accept", requests["accept"], at(host)).want(t, http.StatusNoContent, "")
		f.wantCalls(accept("a"))
	}
}

func TestGateRefusesEveryRouteToStrangers(t *testing.T) {
	withToken := func(replace func(token string) string) func(*http.Request) {
		return func(r *http.Request) {
			token := strings.Split(r.URL.Path, "/")[1]
			r.URL.Path = strings.Replace(r.URL.Path, "/"+token, replace(token), 1)
		}
	}
	from := func(origin string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set("Origin", origin) }
	}
	other := newFixture(t).token()
	for name, tamper := range map[string]func(*http.Request){
		"no token":             withToken(func(string) string { return "" }),
		"short token":          withToken(func(token string) string { return "/" + token[:len(token)-1] }),
		"long token":           withToken(func(token string) string { return "/" + token + "A" }),
		"another page's token": withToken(func(string) string { return "/" + other }),
		"rebound name":         func(r *http.Request) { r.Host = "site.invalid:" + r.URL.Port() },
		"a name like ours":     at("localhost.site.invalid"),
		"an address like ours": at("127.0.0.1.site.invalid:80"),
		"foreign origin":       from("https://site.invalid"),
		"another local port":   from("http://127.0.0.1:1"),
		"opaque origin":        from("null"),
	} {
		t.Run(name, func(t *testing.T) {
			f := changeable(t)
			for _, route := range append([]string{"live", "changes", "diff"}, reads...) {
				got := f.request(http.MethodGet, route, "", tamper)
				got.want(t, http.StatusForbidden, "")
				if strings.Contains(got.body, f.token()) {
					t.Errorf("the refusal of %q gives the token away", route)
				}
			}
			for route, body := range changes() {
				f.request(http.MethodPost, route, body, tamper).want(t, http.StatusForbidden, "")
			}
			f.request(http.MethodPost, "undo", "{}", tamper).want(t, http.StatusForbidden, "")
			f.request(http.MethodPost, "connect", "{}", tamper).want(t, http.StatusForbidden, "")
			f.wantUnchanged()
		})
	}
}

func TestChangesNeedPostAndOrigin(t *testing.T) {
	for route, body := range changes() {
		t.Run(route, func(t *testing.T) {
			f := changeable(t)
			f.request(http.MethodPost, route, body, func(r *http.Request) { r.Header.Del("Origin") }).want(t, http.StatusForbidden, "origin")
			for _, method := range []string{http.MethodGet, http.MethodHead} {
				f.request(method, route+"?id=a&paused=true", body).want(t, http.StatusMethodNotAllowed, "")
			}
			f.wantUnchanged()
			f.post(route, body)
			if _, isEdit := edits[route]; isEdit && f.settingsText() == allowsLs || !isEdit && len(f.engine.Requests()) != 1 {
				t.Errorf("the page's own request led to %+v, want one call or an edit of the settings", f.engine.Requests())
			}
		})
	}
}

func TestReadsAreProtectedAndChangeNothing(t *testing.T) {
	f := changeable(t)
	for _, route := range reads {
		got := f.get(route)
		got.want(t, http.StatusOK, "")
		for name, want := range map[string]string{
			"X-Frame-Options": "DENY", "Referrer-Policy": "no-referrer", "Cache-Control": "no-store",
			"X-Content-Type-Options": "nosniff", "Set-Cookie": "", "Access-Control-Allow-Origin": "",
		} {
			if value := got.header.Get(name); value != want {
				t.Errorf("%q: %s is %q, want %q", route, name, value, want)
			}
		}
		policy := got.header.Get("Content-Security-Policy")
		if !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%q: weak content policy %q", route, policy)
		}
	}
	f.wantUnchanged()
}

func TestServesOnlyItsOwnFilesEachWithAType(t *testing.T) {
	f := newFixture(t)
	names, err := fs.Glob(web, "web/*")
	if err != nil || len(names) == 0 {
		t.Fatalf("embedded files: %q, %v", names, err)
	}
	for _, name := range names {
		if got := f.get(name); !strings.HasPrefix(got.header.Get("Content-Type"), "text/") || strings.Contains(got.body, "://") {
			t.Errorf("%s has type %q, or names something on the network", name, got.header.Get("Content-Type"))
		}
	}
	f.get("web/missing.js").want(t, http.StatusNotFound, "")
	f.get("web/..%2Fgate.go").want(t, http.StatusNotFound, "")
}

func TestAddressWorksWithoutItsLastSlash(t *testing.T) {
	f := newFixture(t)
	f.address = strings.TrimSuffix(f.address, "/")
	f.get("").want(t, http.StatusOK, "<title>YesMan</title>")
}

func TestListensOnLoopbackOnlyOnceAsked(t *testing.T) {
	page := New(Options{})
	defer page.Close()
	page.HistoryChanged()
	if page.server != nil {
		t.Error("it listens before anyone has asked")
	}
	first, err := page.URL()
	if err != nil {
		t.Fatal(err)
	}
	const tokenLength = 26 // of base 32, for 128 bits
	if address, err := url.Parse(first); err != nil || address.Hostname() != "127.0.0.1" || len(path.Base(address.Path)) < tokenLength {
		t.Errorf("address %q is not on loopback with a long token", first)
	}
	if second, _ := page.URL(); second != first {
		t.Errorf("the address changed from %q to %q", first, second)
	}
}
