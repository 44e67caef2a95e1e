package e2e

import (
	"syscall"
	"testing"

	"yesman/lsclient/sim"
)

func TestEndsCleanlyThoughAllAroundItHangs(t *testing.T) {
	for name, end := range map[string]func(*desktop, *app){
		"SIGINT":  func(d *desktop, a *app) { d.must(a.command.Process.Signal(syscall.SIGINT)) },
		"SIGTERM": func(d *desktop, a *app) { d.must(a.command.Process.Signal(syscall.SIGTERM)) },
		"menu":    func(d *desktop, _ *app) { d.Click("Quit") },
		"command": func(d *desktop, _ *app) { d.yesman("quit") },
	} {
		t.Run(name, func(t *testing.T) {
			desktopScenario(t, func(d *desktop) {
				d.HangNotifications()
				shop := d.openProject("shop-api")
				app := d.startTray()
				shop.propose("npm test").awaitAccept()
				d.awaitHistory(1)
				shop.server.SetFaults(sim.Faults{Calls: map[sim.Method]sim.Fault{sim.AnyMethod: sim.Hang}})

				end(d, app)
				app.awaitCleanExit()
				d.eventually("the icon is gone", func() bool { return !d.Registered() })
				d.exits(3, "status")
			})
		})
	}
}
