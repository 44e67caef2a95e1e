package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"yesman/lsclient/sim"
)

func TestThePageShowsARunAndUndoesIt(t *testing.T) {
	scenario(t, func(w *world) {
		shop := w.openProject("shop-api")
		notes := filepath.Join(shop.Folders[0], "notes.md")
		w.must(os.WriteFile(notes, []byte("my notes"), 0o600))
		shop.server.OnAccept(func(sim.Answer) { _ = os.Remove(notes) }) // The count below shows a failure.
		w.startHeadless()
		shop.play(sim.Run{Line: "./clean.sh", Exit: 3}).awaitAccept()
		shop.end(sim.Finished)
		w.awaitHistory(1, "--outcome", "finished")

		address := strings.TrimSpace(w.yesman("open", "--print"))
		w.eventually("the page has a run that failed and changed a file", func() bool {
			runs := w.fetch(address+"runs?last=9", http.StatusOK)
			return strings.Contains(runs, `"state":"failing"`) && strings.Contains(runs, `"files_changed":1`)
		})
		var accepted struct{ Checkpoint string }
		w.must(json.Unmarshal([]byte(w.yesman("history", "--json", "--outcome", "accepted")), &accepted))
		selection := `"run":true,"checkpoint":"` + accepted.Checkpoint + `"`
		var preview struct{ Plan struct{ Fingerprint string } }
		w.must(json.Unmarshal([]byte(w.postAsPage(address+"preview", "{"+selection+"}")), &preview))
		w.postAsPage(address+"undo", "{"+selection+`,"shown":"`+preview.Plan.Fingerprint+`"}`)
		w.wantIn(w.read(notes), "my notes")
		if got := w.awaitHistory(1, "--outcome", "undone")[0]; got.Kind != "undo" || got.By != "user" {
			w.Errorf("the record is %+v", got)
		}
	})
}

func TestThePageAsksBeforeARuleThatIsSwitchedOffReleasesAPrompt(t *testing.T) {
	scenario(t, func(w *world) {
		const held = "npm publish"
		proposal := w.openProject("shop-api").propose(held)
		w.startHeadless()
		id := w.awaitPending(1)[0].ID
		address := strings.TrimSpace(w.yesman("open", "--print")) + "rule"
		w.wantIn(w.postAsPage(address, `{"id":"power","on":false}`), `"releases":null`)
		w.wantIn(w.postAsPage(address, `{"id":"publish","on":false}`), held)
		w.wantIn(w.yesman("pending"), held)
		w.wantIn(w.postAsPage(address, `{"id":"publish","on":false,"agreed":["`+id+`"]}`), `"releases":null`)
		proposal.awaitAccept()
		w.wantIn(w.awaitHistory(1, "--outcome", "accepted")[0].Reason, "publish", "the settings changed")
	})
}

func TestThePageNeverHearsThatQuittingSettledAPrompt(t *testing.T) {
	scenario(t, func(w *world) {
		const held = "terraform destroy"
		w.openProject("shop-api").propose(held)
		w.startHeadless()
		w.awaitPending(1)
		response, err := http.Get(strings.TrimSpace(w.yesman("open", "--print")) + "live")
		w.must(err)
		defer response.Body.Close()
		w.yesman("quit")
		stream, _ := io.ReadAll(response.Body) // The connection may be cut.
		w.wantIn(string(stream), held)
		for line := range strings.Lines(string(stream)) {
			if strings.HasPrefix(line, "data: {") && !strings.Contains(line, `"pending":[`) {
				w.Errorf("an update lacks the prompt: %s", line)
			}
		}
	})
}

func (w *world) postAsPage(address, body string) string {
	w.Helper()
	request, err := http.NewRequest(http.MethodPost, address, strings.NewReader(body))
	w.must(err)
	request.Header.Set("Origin", "http://"+request.URL.Host)
	response, err := http.DefaultClient.Do(request)
	w.must(err)
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		w.Fatalf("%s: %s", response.Status, reply)
	}
	return string(reply)
}
