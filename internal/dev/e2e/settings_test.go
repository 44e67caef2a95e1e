package e2e

import (
	"os"
	"strings"
	"testing"
)

func TestSettingsTakeEffectWhileRunning(t *testing.T) {
	scenario(t, func(w *world) {
		shop := w.openProject("shop-api")
		w.startHeadless()
		held := shop.propose(discard)
		w.awaitPending(1)

		w.configure(`notifications = "off"`, "[guard]", `disable = ["git-discard"]`, `hold = ["terraform apply*"]`)
		held.awaitAccept()

		w.configure(`notifications = "off"`, "[guard]", "enabeld = false")
		w.awaitProblem(`line 3: unknown key "guard.enabeld"; did you mean "guard.enabled"?`)
		shop.propose(discard).awaitAccept()
		shop.propose("terraform apply")
		if rule := w.awaitPending(1)[0].Rule; rule != "hold" {
			w.Errorf("held by %q, not by the last good settings", rule)
		}

		w.configure(`notifications = "off"`, "[guard]", "enabled = false")
		w.awaitNoProblem()
		w.awaitPending(0)
	})
}

func TestSettingsStartAWorkspacePaused(t *testing.T) {
	scenario(t, func(w *world) {
		shop, website := w.openTwoProjects()
		paused := website.propose("npm test")
		w.startHeadless("[[workspace]]", `path = "~/code/web*"`, `start = "paused"`)
		shop.propose("npm test").awaitAccept()
		paused.wantUnanswered()
		if state := w.status().State; state != "on" {
			w.Errorf("the state is %q, though the person paused nothing", state)
		}
	})
}

func TestADoubtfulSettingIsLogged(t *testing.T) {
	scenario(t, func(w *world) {
		w.startHeadless("[guard]", `hold = ["^terraform apply.*$"]`)
		w.eventually("the log has the warning", func() bool { return strings.Contains(w.read(w.dirs.LogFile()), `warning="line 3: `) })
	})
}

func TestAHoldOutlastsLostSettings(t *testing.T) {
	for name, lose := range map[string]func(file string) error{
		"moved away": func(file string) error { return os.Rename(file, file+".old") },
		"emptied":    func(file string) error { return os.Truncate(file, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(w *world) {
				shop, phone := w.openProject("shop-api"), w.newPhone()
				w.startHeadless(phone.setting, "[guard]", `hold = ["terraform apply*"]`)
				held := shop.propose("terraform apply")
				phone.await("hold")

				w.must(lose(w.dirs.ConfigFile()))
				w.wantIn(phone.await("hold", "problem").Message, "settings")
				w.awaitProblem("settings")
				held.wantUnanswered()
				w.awaitPending(1)

				w.configure(`notifications = "off"`)
				held.awaitAccept()
				w.awaitNoProblem()
			})
		})
	}
}
