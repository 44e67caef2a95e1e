package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"yesman/lsclient/sim"
)

func TestDoctorWithAndWithoutTheApp(t *testing.T) {
	scenario(t, func(w *world) {
		shop, folder := w.openProject("shop-api"), w.project("website")
		w.spawn(sim.Options{Generation: sim.EarlyIDE, Folders: []string{folder}})
		waiting := shop.propose("npm test")

		without := w.yesman("doctor")
		w.wantIn(without, "2 found", "from the ANTIGRAVITY_SERVER_CSRF_TOKEN variable", "from the --csrf_token flag",
			"gRPC over TLS", "polling covers for it", "shop-api", "website", "not running", "yesman.log")
		if answers := waiting.answers(); len(answers) > 0 {
			w.Fatalf("the doctor answered: %+v", answers)
		}

		w.startHeadless()
		shop.propose(discard)
		w.awaitPending(1)
		with := w.yesman("doctor")
		w.wantIn(with, "running, state needs-you")
		for _, private := range []string{"npm test", discard, shop.Title, w.home} {
			if strings.Contains(without+with, private) {
				w.Errorf("the report shows %q", private)
			}
		}
	})
}

func TestDoctorWritesAReportAndNamesAFailedMessage(t *testing.T) {
	scenario(t, func(w *world) {
		shop := w.openProject("shop-api")
		shop.server.SetFaults(sim.Faults{Calls: map[sim.Method]sim.Fault{sim.SendMessage: sim.Refuse}})
		w.startHeadless()
		shop.propose("npm test").awaitAccept()
		shop.server.End(shop.ID, sim.Errored, sim.NoCapacity())
		w.eventually("the run is dead", func() bool { return strings.Contains(w.yesman("runs", "--json"), `"state":"dead"`) })
		w.exits(1, "continue", shop.ID)

		file := filepath.Join(w.root, "report.txt")
		w.wantIn(w.yesman("doctor", "--report", file), "runs most commands without asking", "never met a live Antigravity", "failed: the server refused the call")
		report := w.read(file)
		w.note("report", report)
		w.wantIn(report, "GetCascadeTrajectorySteps: works", "name:run_command")
		for _, private := range []string{"npm test", "shop-api", "capacity", w.home} {
			if strings.Contains(report, private) {
				w.Errorf("the report shows %q", private)
			}
		}
		w.wantIn(w.exits(1, "doctor", "--report", w.root).stderr, "cannot write the report")
	})
}

func TestDoctorFailsOnAServerThatRefuses(t *testing.T) {
	scenario(t, func(w *world) {
		// Each refusal quotes the token, which the end of the scenario looks for.
		shop := w.openProject("shop-api")
		shop.server.SetFaults(sim.Faults{Calls: map[sim.Method]sim.Fault{sim.Summaries: sim.Refuse}})
		w.startHeadless()
		shop.server.awaitCalls(sim.Summaries, 2)
		w.wantIn(w.exits(1, "doctor").stdout, "FAIL  cannot serve")
		w.yesman("quit")
	})
}
