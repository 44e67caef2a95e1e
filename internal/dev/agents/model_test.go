//go:build linux

package agents

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
)

// reply is what the model says: a call of a tool, or else a text that ends the turn.
type reply struct {
	id              string
	tool, arguments string
	text            string
}

// request is a turn of the model's, which waits for the test to take it.
type request struct {
	body    string
	replies chan reply
	context context.Context
}

// model is the service that the agent takes for its model. The test speaks for it, one turn at a time.
type model struct {
	dialect  dialect
	requests chan request
	ids      atomic.Int64
	outage   atomic.Int64 // the status with which every turn fails, or zero
	failures atomic.Int64
}

func (w *world) startModel() (url string) {
	w.model = &model{dialect: w.client.dialect, requests: make(chan request)}
	server := httptest.NewServer(w.model)
	w.Cleanup(server.CloseClientConnections)
	return server.URL
}

func (m *model) ServeHTTP(response http.ResponseWriter, incoming *http.Request) {
	content, err := io.ReadAll(incoming.Body)
	if err != nil || !strings.HasSuffix(incoming.URL.Path, m.dialect.path) {
		http.NotFound(response, incoming)
		return
	}
	body := string(content)
	// An agent also asks for titles and the like, and offers no shell then.
	answer := reply{text: "A task"}
	if m.dialect.isTurn(body) {
		if status := int(m.outage.Load()); status != 0 {
			m.failures.Add(1)
			response.Header().Set("Content-Type", "application/json")
			response.Header().Set("Retry-After-Ms", "10")
			response.WriteHeader(status)
			fmt.Fprintf(response, `{"type":"error","error":{"type":"api_error","code":%d,"message":"The model is resting."}}`, status)
			return
		}
		turn := request{body: body, replies: make(chan reply, 1), context: incoming.Context()}
		select {
		case m.requests <- turn:
		case <-turn.context.Done():
			return
		}
		select {
		case answer = <-turn.replies:
		case <-turn.context.Done():
			return
		}
	}
	answer.id = fmt.Sprint("call_", m.ids.Add(1))
	response.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(response, m.dialect.stream(answer))
}

// hasTurn reports whether the agent waits for the model.
func (w *world) hasTurn() bool {
	if w.turn != nil && w.turn.context.Err() != nil { // The agent has taken its request back.
		w.turn = nil
	}
	if w.turn == nil {
		select {
		case turn := <-w.model.requests:
			w.turn = &turn
		default:
		}
	}
	return w.turn != nil
}

// heard waits for the agent to turn to the model, and returns all that it sent.
func (w *world) heard() string {
	w.Helper()
	w.eventually("the agent turns to the model", w.hasTurn)
	return w.turn.body
}

// reply takes the model's next turn.
func (w *world) reply(r reply) {
	w.Helper()
	w.heard()
	w.Log("the model:", r.tool, r.arguments, r.text)
	w.turn.replies <- r
	w.turn = nil
}

// do has the model call a tool, and waits for the result.
func (w *world) do(calls ...reply) {
	w.Helper()
	for _, call := range calls {
		w.reply(call)
		w.heard()
	}
}

func (w *world) expectHeard(text string) {
	w.Helper()
	if heard := w.heard(); !strings.Contains(heard, text) {
		w.Fatalf("the model was not told %q", text)
	}
}
