package watcher_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"yesman/internal/agent"
	"yesman/internal/agent/agenttest"
	"yesman/internal/api"
	"yesman/internal/dev/bubble"
	"yesman/internal/platform/paths"
)

var terminalAgent = agent.Identity{Agent: agent.Claude, Can: agent.Abilities{Accept: true, Stop: true, Send: true}}

// withAgent is inWorld with a source in memory, whose agent the test plays.
func withAgent(t *testing.T, identity agent.Identity, settings string, test func(*world, *agenttest.Memory)) {
	t.Helper()
	t.Parallel()
	bubble.Test(t, func(t *testing.T) {
		source := agenttest.NewMemory(identity)
		runWorld(t, settings, func(w *world) { test(w, source) }, source)
	})
}

func working(id string, folders ...string) agent.Conversation {
	return agent.Conversation{ID: id, Title: "Title of " + id, Folders: folders, Home: home}
}

// makeFolders makes real folders below a new one, which it returns.
func (w *world) makeFolders(below ...string) string {
	root := paths.Resolve(w.TempDir())
	for _, name := range below {
		w.check(os.MkdirAll(filepath.Join(root, name), 0o700) == nil, "cannot make %s", name)
	}
	return root
}

// expectAnswered takes each answer's verb and its prompt's text, in order.
func (w *world) expectAnswered(source *agenttest.Memory, want ...string) {
	w.Helper()
	var got []string
	for _, answer := range source.Answers() {
		verb := "reject "
		switch {
		case answer.Pass:
			verb = "pass "
		case answer.Accept:
			verb = "accept "
		}
		got = append(got, verb+answer.Prompt.Text)
	}
	expect(w, "answers", got, want...)
}

func TestTheStatusSaysWhereEditsWouldWait(t *testing.T) {
	for name, c := range map[string]struct {
		asks     bool
		settings string
		want     bool
	}{
		"an agent that asks":     {asks: true, want: true},
		"edits that are allowed": {asks: true, settings: "[accept]\nfile_edits = true"},
		"one that does not ask":  {},
	} {
		t.Run(name, func(t *testing.T) {
			identity := agent.Identity{Agent: agent.Claude, AsksBeforeEdits: c.asks}
			withAgent(t, identity, c.settings, func(w *world, source *agenttest.Memory) {
				folder := w.makeFolders()
				source.Put(working("c", folder))
				w.wait(soon)
				listed := w.Status().Workspaces
				at := slices.IndexFunc(listed, func(listed api.Workspace) bool { return listed.Path == folder })
				w.check(at >= 0 && listed[at].EditsWait == c.want, "the workspaces are %+v", listed)
			})
		})
	}
}
