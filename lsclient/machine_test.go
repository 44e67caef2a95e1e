package lsclient

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"yesman/lsclient/sim"
)

func TestMain(m *testing.M) {
	if sim.IsChild() {
		os.Exit(sim.RunChild())
	}
	os.Exit(m.Run())
}

func spawn(t *testing.T, options sim.Options) *sim.Process {
	t.Helper()
	server, err := sim.Spawn(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Kill)
	return server
}

func scanUnder(t *testing.T, ancestor int) (Machine, []Process) {
	t.Helper()
	t.Setenv(ScopeVariable, strconv.Itoa(ancestor))
	machine, err := LocalMachine()
	if err != nil {
		t.Fatal(err)
	}
	scan, err := machine.Scan(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return machine, scan.Servers
}

func TestRealProcessesAreIdentified(t *testing.T) {
	tokens := map[int32]string{}
	for _, generation := range []sim.Generation{sim.App, sim.LaterIDE, sim.EarlyIDE} {
		server := spawn(t, sim.Options{Generation: generation, Folders: []string{"/my project"}})
		tokens[int32(server.PID())] = server.Token
	}
	windsurf := spawn(t, sim.Options{Generation: sim.LaterIDE, Product: "windsurf", Folders: []string{"/antigravity"}})

	_, found := scanUnder(t, os.Getpid())
	if len(found) != len(tokens) {
		t.Fatalf("found %v", found)
	}
	for _, process := range found {
		if process.token != tokens[process.PID] {
			t.Errorf("%v has the wrong token", process)
		}
	}
	if _, found := scanUnder(t, windsurf.PID()); len(found) != 0 {
		t.Errorf("found %v out of scope", found)
	}
}

func TestInspectTriesARealProcessAndAnswersNothing(t *testing.T) {
	server := spawn(t, sim.Options{Generation: sim.EarlyIDE, Folders: []string{"/app"}})
	server.Put(sim.Conversation{ID: "a"})
	server.Append("a", sim.Command("ls", ""))
	machine, found := scanUnder(t, os.Getpid())
	got := Inspect(t.Context(), machine, found[0])
	if got.Err != nil || len(got.Addresses) != 3 || got.Address.String() != server.Address || got.Running != 1 ||
		got.SummaryStream != StreamMissing || got.ConversationStream != StreamWorks || len(server.Answers(0, 0)) > 0 {
		t.Errorf("got %+v", got)
	}
	server.Kill()
	if _, err := machine.Dial(t.Context(), found[0].PID, got.Address); err == nil || !strings.Contains(err.Error(), "has ended") {
		t.Errorf("the port of an ended process was dialled: %v", err)
	}
}

func TestAWrongScopeIsAnError(t *testing.T) {
	t.Setenv(ScopeVariable, "me")
	if _, err := LocalMachine(); err == nil || !strings.Contains(err.Error(), ScopeVariable) {
		t.Errorf("got %v", err)
	}
}
