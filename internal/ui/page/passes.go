package page

import (
	"crypto/rand"
	"crypto/subtle"
	"slices"
	"sync"
	"time"
)

// ticketLife leaves a browser time to start on a busy machine.
const ticketLife = time.Minute

// passes owns what lets a request through the gate. It is safe for concurrent use.
//
// A token lasts as long as the server. A ticket is what goes on a browser's command
// line, where other users can read it: it buys one token, within ticketLife.
type passes struct {
	now func() time.Time

	mu      sync.Mutex
	tokens  []string
	tickets []*ticket
}

type ticket struct {
	code    string
	expires time.Time
	token   string // that it has bought
}

func (p *passes) newToken() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	token := rand.Text()
	p.tokens = append(p.tokens, token)
	return token
}

func (p *passes) hasToken(token string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.tokens, func(own string) bool { return isSame(own, token) })
}

func (p *passes) newTicket() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dropExpired()
	code := rand.Text()
	p.tickets = append(p.tickets, &ticket{code: code, expires: p.now().Add(ticketLife)})
	return code
}

// redeem gives a token for a ticket. A second try takes that token back, since
// one of the two who tried was not the person's browser.
func (p *passes) redeem(code string) (token string, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dropExpired()
	i := slices.IndexFunc(p.tickets, func(t *ticket) bool { return isSame(t.code, code) })
	if i < 0 {
		return "", false
	}
	t := p.tickets[i]
	if t.token != "" {
		p.tokens = slices.DeleteFunc(p.tokens, func(token string) bool { return token == t.token })
		return "", false
	}
	t.token = rand.Text()
	p.tokens = append(p.tokens, t.token)
	return t.token, true
}

func (p *passes) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tokens, p.tickets = nil, nil
}

func (p *passes) dropExpired() {
	p.tickets = slices.DeleteFunc(p.tickets, func(t *ticket) bool { return !p.now().Before(t.expires) })
}

func isSame(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
