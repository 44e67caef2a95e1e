package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnAttentionGetsTheMaskedEvent(t *testing.T) {
	scenario(t, func(w *world) {
		phone := w.newPhone()
		shop := w.openProject("shop-api")
		w.startHeadless(phone.setting)
		shop.propose("npm test").awaitAccept()
		shop.propose(forcePush)

		w.eventually("the program has run", func() bool { return strings.HasSuffix(w.read(phone.file), "\n") })
		event := decode[record](w, w.read(phone.file))
		if event.Outcome != "held" || !strings.HasPrefix(event.Text, "git push") || strings.Contains(event.Text, password) {
			w.Errorf("it got %+v", event)
		}
	})
}

func TestAFailingOnAttentionIsAProblem(t *testing.T) {
	scenario(t, func(w *world) {
		shop := w.openProject("shop-api")
		self, err := os.Executable()
		w.must(err)
		w.startHeadless(fmt.Sprintf("on_attention = [%q, %q, %q]", self, phoneArgument, filepath.Join("no network", "phone")))
		shop.propose(discard)
		w.awaitProblem("exit status 1: open no network")
		shop.propose("npm test").awaitAccept()

		w.configure("on_attention = []")
		w.awaitNoProblem()
	})
}
