package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"yesman/lsclient/sim"
)

func TestAcceptAndRejectByID(t *testing.T) {
	scenario(t, func(w *world) {
		shop := w.openProject("shop-api")
		w.startHeadless()

		first := shop.propose(discard)
		held := w.awaitPending(1)[0]
		if held.Workspace != shop.Folders[0] || held.Kind != "command" || held.Text != discard || held.Rule != "git-discard" || held.Reason == "" {
			w.Errorf("pending: %+v", held)
		}
		w.wantIn(w.yesman("pending"), held.ID, "| "+discard, held.Reason, "yesman accept ID")
		first.wantUnanswered()
		w.wantIn(w.yesman("accept", held.ID), "Accepted.")
		first.awaitAccept()
		w.wantIn(w.exits(1, "accept", held.ID).stderr, "nothing was sent", "yesman pending")

		second := shop.propose(discard)
		again := w.awaitPending(1)[0]
		w.exits(1, "reject", held.ID) // The same text is not the same prompt.
		w.yesman("reject", again.ID, "--reason", "Stash it first.")
		if answer := second.awaitAnswer(); answer.Accept || answer.Reason != "Stash it first." {
			w.Errorf("the server got %+v", answer)
		}
		if rejected := w.awaitHistory(1, "--outcome", "rejected")[0]; rejected.By != "user" {
			w.Errorf("recorded as %+v", rejected)
		}
	})
}

func TestAnIDIsStaleOnceThePersonHasAnswered(t *testing.T) {
	scenario(t, func(w *world) {
		held := w.openProject("shop-api").propose(discard)
		w.startHeadless()
		id := w.awaitPending(1)[0].ID
		held.acceptInIDE()
		w.wantIn(w.exits(1, "reject", id).stderr, "nothing was sent")
		w.awaitHistory(1, "--outcome", "answered-elsewhere")
		held.wantUnanswered()
	})
}

func TestAReasonThatCannotReachTheAgentIsOwnedUpTo(t *testing.T) {
	scenario(t, func(w *world) {
		folder := w.project("shop-api")
		held := w.spawn(sim.Options{Generation: sim.EarlyIDE, Folders: []string{folder}}).chat(folder).propose(discard)
		w.startHeadless()
		w.wantIn(w.yesman("reject", w.awaitPending(1)[0].ID, "--reason", "No."), "carries no reason")
		if held.awaitAnswer().Accept {
			w.Error("it was accepted")
		}
	})
}

func TestAQuestionIsNeitherAcceptedNorRejected(t *testing.T) {
	scenario(t, func(w *world) {
		question := w.openProject("shop-api").ask(sim.Question("Postgres \x1b[2Jor\nSQLite?"))
		w.startHeadless()
		id := w.awaitPending(1)[0].ID
		w.wantIn(w.yesman("pending"), "  | Postgres ␛[2Jor\n  | SQLite?\n", "yesman answer ID")
		for _, verb := range []string{"accept", "reject"} {
			w.wantIn(w.exits(1, verb, id).stderr, "use 'yesman answer")
		}
		question.wantUnanswered()
	})
}

func TestOpenPrintsTheAddressOfThePage(t *testing.T) {
	scenario(t, func(w *world) {
		w.openProject("shop-api").propose("npm test")
		app := w.startHeadless()
		w.awaitHistory(1)
		address := strings.TrimSpace(w.yesman("open", "--print"))
		path, isLoopback := strings.CutPrefix(address, "http://127.0.0.1:")
		if !isLoopback {
			w.Fatalf("the address is %s", address)
		}
		token := strings.Split(path, "/")[1]

		w.wantIn(w.fetch(address, http.StatusOK), "<title>")
		w.wantIn(w.fetch(address+"history?last=1", http.StatusOK), "npm test")
		w.fetch(strings.Replace(address, token, "wrong", 1), http.StatusForbidden)
		w.yesman("quit")
		if strings.Contains(w.ownFiles()+app.output(), token) {
			w.Error("the page's token was written down")
		}
	})
}

func (w *world) fetch(address string, status int) string {
	w.Helper()
	response, err := http.Get(address)
	w.must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	w.must(err)
	if response.StatusCode != status {
		w.Errorf("GET %s: %s, want %d", address, response.Status, status)
	}
	return string(body)
}
