package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"yesman/assets"
	"yesman/internal/agent"
)

func TestATerminalAgentHasTheSameMenuAndNotifications(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		claude := terminalAgent{d.world, agent.Claude, d.project("shop")}
		d.startTray()
		d.wantIn(claude.propose("npm test").reply(), `"allow"`)
		d.wantIn(d.awaitNotification("shop (Claude Code)").Body, "npm test")
		d.awaitIcon(assets.On, "1 agent working")
		for _, item := range []string{"Claude Code", "Undo…", "1 accepted"} {
			d.awaitItem("▶ shop", item)
		}
		d.awaitNoItem("Quota")

		held := claude.propose("npm publish")
		d.awaitAlert("Held in shop (Claude Code)", "Reject", "Open")
		d.awaitIcon(assets.NeedsYou, "1 command needs you")
		d.Press("Held in shop", "Reject")
		held.wantDenial("")
		d.awaitWithdrawn("Held in shop")

		d.Click("▶ shop", "Pause auto-accept")
		d.awaitItem("⏸ shop")
		if reply := claude.propose("npm run build").reply(); reply != "" {
			d.Errorf("a paused workspace was answered with %s", reply)
		}
		d.Click("⏸ shop", "Resume auto-accept")
		d.awaitItem("▶ shop")
		d.wantIn(claude.propose("npm run lint").reply(), `"allow"`)
	})
}

func TestATerminalAgentIsConnectedFromTheMenuAndDisconnectedOnThePage(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		settings := filepath.Join(d.home, ".claude", "settings.json")
		d.mkdir("home/.claude/projects")
		d.startTray()
		d.Click("Terminal agents", "Claude Code: Not connected")
		d.awaitChecked(true, "Terminal agents", "Claude Code: Connected, not heard from yet")
		d.wantIn(d.read(settings), "PreToolUse")

		address := strings.TrimSpace(d.yesman("open", "--print"))
		d.wantIn(d.postAsPage(address+"connect", `{"id":"claude","on":false}`), "Disconnected Claude Code")
		d.awaitChecked(false, "Terminal agents", "Claude Code: Not connected")
		if left := d.read(settings); strings.Contains(left, "PreToolUse") {
			d.Errorf("the hook is still there:\n%s", left)
		}
	})
}
