package page

import (
	"net/http"
	"strings"
	"testing"
	"time"
)

// visit follows an address as a browser does, and returns where it ended.
func (f *fixture) visit(address string) (status int, end string) {
	f.tb.Helper()
	request, err := http.NewRequestWithContext(f.tb.Context(), http.MethodGet, address, nil)
	f.must(err)
	response, err := http.DefaultClient.Do(request)
	f.must(err)
	defer response.Body.Close()
	return response.StatusCode, response.Request.URL.String()
}

func (f *fixture) oneTimeURL() string {
	f.tb.Helper()
	address, err := f.OneTimeURL()
	f.must(err)
	return address
}

func TestOneTimeAddressWorksOnce(t *testing.T) {
	f := newFixture(t)
	once := f.oneTimeURL()
	status, first := f.visit(once)
	if status != http.StatusOK || strings.Contains(once+first, f.token()) {
		t.Fatalf("%s led to %d at %s", once, status, first)
	}
	if status, _ := f.visit(first); status != http.StatusOK {
		t.Errorf("a reload got %d", status)
	}
	_, other := f.visit(f.oneTimeURL())
	for _, step := range []struct {
		what, address string
		want          int
	}{
		{"its second use", once, http.StatusForbidden},
		{"the page of its first use, after that", first, http.StatusForbidden},
		{"another page", other, http.StatusOK},
		{"the lasting address", f.address, http.StatusOK},
	} {
		if got, _ := f.visit(step.address); got != step.want {
			t.Errorf("%s got %d, want %d", step.what, got, step.want)
		}
	}
}

func TestTicketsExpireAndAreNoTokens(t *testing.T) {
	now := time.Now()
	p := passes{now: func() time.Time { return now }}
	used, unused := p.newTicket(), p.newTicket()
	token, _ := p.redeem(used)
	if p.hasToken(unused) || p.hasToken("") {
		t.Error("a ticket, or nothing, passes for a token")
	}
	now = now.Add(ticketLife)
	for _, code := range []string{used, unused, token, ""} {
		if _, ok := p.redeem(code); ok {
			t.Errorf("%q bought a token", code)
		}
	}
	if !p.hasToken(token) {
		t.Error("an old address from the browser's history closed the page that it had opened")
	}
}

func TestKnowsAnotherUsersConnection(t *testing.T) {
	const table = `  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode
   0: 0100007F:1F90 0100007F:0001 01 00000000:00000000 00:00000000 00000000  1000        0 1
   1: 0100007F:0001 0100007F:1F90 01 00000000:00000000 00:00000000 00000000  1001        0 2
   2: 0100007F:0002 0100007F:1F90 01 00000000:00000000 00:00000000 00000000  1000        0 3
   3: 0100007F:0003 0100007F:1F90 01 00000000:00000000 00:00000000 00000000     0        0 4
   4: 0100007F:0004 0100007F:0050 01 00000000:00000000 00:00000000 00000000  1001        0 5
`
	for from, want := range map[int]bool{1: true, 2: false, 3: false, 4: false} {
		if got := listsOtherUser(table, from, 8080, 1000); got != want {
			t.Errorf("from port %d: got %t", from, got)
		}
	}
}
