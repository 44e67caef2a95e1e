package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestAVariablesValueStaysOutOfAHoldsReason(t *testing.T) {
	scenario(t, func(w *world) {
		shop := w.openProject("shop-api")
		kept := w.mkdir("home/kept/" + password + "/data")
		w.must(os.WriteFile(filepath.Join(kept, "notes.txt"), []byte("mine"), 0o600))
		command := "TOKEN=" + password + "; rm -rf ~/kept/$TOKEN"
		if runtime.GOOS == "windows" {
			command = "$token = '" + password + "'; Remove-Item -Recurse ~/kept/$token"
		}
		app := w.startHeadless()
		shop.propose(command)
		w.wantIn(w.awaitHistory(1, "--outcome", "held")[0].Reason, "kept", "•••")
		app.awaitOutput("held")
		if shown := w.ownFiles() + app.output(); strings.Contains(shown, password) {
			w.Errorf("the value was shown:\n%s", shown)
		}
	})
}
