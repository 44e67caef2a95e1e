package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestLaunchAtLoginFromTheMenu(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		d.startTray()
		d.Click("Launch at login")
		d.awaitChecked(true, "Launch at login")
		d.wantIn(d.read(d.loginEntry()), "Exec=", program)

		d.Click("Launch at login")
		d.awaitChecked(false, "Launch at login")
		if entry := d.read(d.loginEntry()); entry != "" {
			d.Errorf("the entry is left:\n%s", entry)
		}
		d.yesman("autostart", "on")
		d.awaitChecked(true, "Launch at login")
	})
}

func (d *desktop) loginEntry() string {
	return filepath.Join(d.home, ".config", "autostart", "yesman.desktop")
}

func TestTheDemosMenuChangesNothingReal(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		d.start("demo")
		d.awaitItem("YesMan (simulation): 2 of 3 workspaces on")
		for _, labelPath := range [][]string{{"Launch at login"}, {"Terminal agents", "Automatic"}} {
			d.Click(labelPath...)
			d.awaitChecked(true, labelPath...)
		}
		d.Click("Diagnose…")
		d.awaitOpened("diagnosis.txt")
		d.wantIn(d.read(strings.TrimSpace(d.read(d.opened))), "Server antigravity (simulated)")
		if written := d.read(d.loginEntry()) + d.ownFiles(); written != "" {
			d.Errorf("the demo wrote:\n%s", written)
		}
	})
}

func TestTheTerminalAgentsMenuSavesOneLine(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		d.configure("# Mine.", `launch = "auto" # for now`)
		d.startTray()
		d.awaitChecked(true, "Terminal agents", "Automatic")
		d.awaitItem("Terminal agents", "An agent that is not connected runs unguarded")

		d.Click("Terminal agents", "Bypass permissions")
		d.awaitChecked(true, "Terminal agents", "Bypass")
		d.awaitChecked(false, "Terminal agents", "Automatic")
		if saved, want := d.read(d.dirs.ConfigFile()), "# Mine.\nlaunch = \"bypass\" # for now\n"; saved != want {
			d.Errorf("saved %q, want %q", saved, want)
		}
		d.wantIn(d.yesman("launch", "--print", "claude"), "claude --")

		d.configure(`launch = "off"`)
		d.awaitChecked(true, "Terminal agents", "Ask as usual")
	})
}

func TestTheMenuOpensSettingsDiagnosisAndReview(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		d.openProject("shop-api")
		d.startTray()
		d.Click("Settings…")
		d.awaitOpened(d.dirs.ConfigFile())
		d.wantIn(d.read(d.dirs.ConfigFile()), "[guard]")

		diagnosis := filepath.Join(d.dirs.State, "diagnosis.txt")
		d.Click("Diagnose…")
		d.awaitOpened(diagnosis)
		d.wantIn(d.read(diagnosis), "1 found", "running, state", "ok    tray host", "desktoptest 1.0")

		lasting := strings.TrimSpace(d.yesman("open", "--print"))
		d.Click("Review and history…")
		d.yesman("open")
		d.eventually("the menu and the command have opened the page", func() bool { return strings.Count(d.read(d.opened), "/once/") == 2 })
		if opened := d.read(d.opened); strings.Contains(opened, filepath.Base(lasting)) {
			d.Errorf("the lasting address is on a command line:\n%s", opened)
		}
	})
}

func TestAClickThatFailsSaysSo(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		d.env = append(d.env, "PATH="+d.mkdir("empty"))
		d.startTray()
		d.Click("Settings…")
		d.wantIn(d.awaitNotification("YesMan could not do that").Body, "install xdg-utils")
		d.wantIn(d.exits(1, "open").stderr, "yesman open --print")
	})
}
