package watcher_test

import (
	"testing"
	"time"

	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/lsclient"
	"yesman/lsclient/sim"
)

func (w *world) expectAcceptedIn(text, workspace string) {
	w.Helper()
	for _, event := range w.eventsOf(history.Accepted) {
		if event.Text == text {
			w.check(event.Workspace == workspace, "%q was accepted in %q, want %q", text, event.Workspace, workspace)
			return
		}
	}
	w.check(false, "%q was not accepted", text)
}

func TestEachWayToAWorkspace(t *testing.T) {
	inWorld(t, "", func(w *world) {
		window := w.start(sim.Options{Generation: sim.LaterIDE, Folders: []string{projectB}})
		shared := w.start(sim.Options{Generation: sim.LaterIDE, Folders: []string{projectA}, Shared: true})
		shared.Put(in("named", projectA), in("by directory"), in("nowhere"), sim.Conversation{ID: "grandchild", Parent: "child"})
		window.Put(in("by window"), sim.Conversation{ID: "child", Parent: "named"})
		w.wait(soon)
		shared.Append("named", sim.Command("named", projectB))
		shared.Append("grandchild", command("by parents"))
		shared.Append("by directory", sim.Command("by directory", projectB+"/src"))
		shared.Append("nowhere", sim.Command("nowhere", "/srv"))
		window.Append("by window", command("by window"))
		w.wait(soon)
		for text, workspace := range map[string]string{
			"named": projectA, "by parents": projectA, "by directory": projectB, "by window": projectB, "nowhere": "",
		} {
			w.expectAcceptedIn(text, workspace)
		}
		w.expectWorkspaces("a", "b", "Global")
	})
}

func TestAWindowThatNamesNoFolderIsKnownByItsID(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.startAs(sim.Options{Generation: sim.EarlyIDE}, func(launch *lsclient.Launch) {
			launch.Args = append(launch.Args, "--workspace_id=file_home_dev_b")
		})
		s.Put(idle(in("old", projectB)), in("new"))
		s.Append("new", command("ls"))
		w.wait(soon)
		w.expectAcceptedIn("ls", projectB)
	})
}

func TestSpellingsMakeOneWorkspaceAndNamesakesTwo(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.start(sim.Options{Folders: []string{`C:\Work\App`, "/x/a-b/api", "/x/a_b/api/"}})
		s.Put(in("1", `c:\work\app\`), in("2", "/x/a_b/api"))
		w.wait(soon)
		w.expectWorkspaces("a-b/api", "a_b/api", "App")
	})
}

func TestWorkspacesComeAndGo(t *testing.T) {
	inWorld(t, `poll_interval = "1m"`, func(w *world) {
		s := w.start(sim.Options{Folders: []string{"/open", "/paused"}})
		s.Put(
			sim.Conversation{ID: "1", Folders: []string{"/running"}, Age: 48 * time.Hour},
			sim.Conversation{ID: "2", Folders: []string{"/recent"}, Age: 24*time.Hour - time.Minute, Idle: true},
			sim.Conversation{ID: "3", Folders: []string{"/old"}, Age: 25 * time.Hour, Idle: true})
		w.wait(soon)
		w.Pause("/paused", 0)
		w.expectWorkspaces("open", "paused!", "recent", "running")
		s.Open()
		w.wait(time.Minute)
		w.expectWorkspaces("paused!", "running")
		s.Kill()
		w.wait(soon)
		w.Resume("/paused")
		w.expectWorkspaces()
		w.expectState(api.NoAntigravity)
	})
}

func TestParentsInACycleAreServed(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		s.Put(sim.Conversation{ID: "x", Parent: "y"}, sim.Conversation{ID: "y", Parent: "x"}, sim.Conversation{ID: "z", Parent: "z"})
		s.Append("x", command("x"))
		s.Append("z", command("z"))
		w.wait(long)
		w.expectAnswers(s, "x", "z")
	})
}

func TestAnIdleParentStaysWithTheWindowThatRanIt(t *testing.T) {
	inWorld(t, "", func(w *world) {
		own := w.start(sim.Options{Generation: sim.LaterIDE, Folders: []string{projectA}})
		other := w.start(sim.Options{Generation: sim.LaterIDE, Folders: []string{projectB}})
		own.Put(in("parent"), sim.Conversation{ID: "sub", Parent: "parent"})
		other.Put(idle(stale(in("parent"))))
		w.wait(soon)
		w.Pause(projectB, 0)
		own.Put(idle(in("parent")))
		w.wait(soon)
		w.play(own, "sub", command("ls"))
		w.expectAcceptedIn("ls", projectA)
	})
}

func TestAWindowIDThatFitsTwoFoldersIsPausedByEither(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.startAs(sim.Options{Generation: sim.LaterIDE}, func(launch *lsclient.Launch) {
			launch.Args = append(launch.Args, "--workspace_id=file_x_a_b")
		})
		s.Put(idle(in("1", "/x/a-b")), idle(in("2", "/x/a_b")), in("new"))
		w.wait(soon)
		w.Pause("/x/a_b", 0)
		w.play(s, "new", times(10, command("ls"))...)
		w.expectAnswers(s)
	})
}

func TestIdleConversationsListTheirWorkspacesWithoutAFamily(t *testing.T) {
	inWorld(t, slowPolls, func(w *world) {
		aged := func(id string, age time.Duration) sim.Conversation {
			c := idle(in(id, home+"/"+id))
			c.Age = age
			return c
		}
		s := w.start(sim.Options{})
		s.Put(aged("a", time.Hour), aged("b", time.Hour), aged("c", 23*time.Hour), aged("d", 25*time.Hour))
		w.wait(soon)
		w.expectWorkspaces("a", "b", "c")
		w.check(w.Families() == 0, "there are %d families", w.Families())

		s.Write("a", "Go on")
		w.play(s, "a", command("ls"))
		w.expectAnswers(s, "ls")
		s.Remove("b")
		w.wait(time.Hour + time.Minute)
		w.expectWorkspaces("a")
	})
}
