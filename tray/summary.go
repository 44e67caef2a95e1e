package tray

import (
	"fmt"

	"yesman/assets"
	"yesman/internal/api"
	"yesman/internal/ui/text"
	"yesman/internal/ui/wording"
)

func icon(status api.Status) assets.Icon {
	if status.State == api.On && status.Away {
		return assets.Away
	}
	return wording.Icons[status.State]
}

func count[T any](list []T, matches func(T) bool) (n int) {
	for _, element := range list {
		if matches(element) {
			n++
		}
	}
	return n
}

func countOn(workspaces []api.Workspace) int {
	return count(workspaces, func(w api.Workspace) bool { return !w.IsPaused() })
}

func countRuns(runs []api.Run, state api.RunState) int {
	return count(runs, func(run api.Run) bool { return run.State == state })
}

// headline also says whether agents work, since GNOME shows no tooltip.
func headline(view View) string { return switches(view) + activity(view.Status) }

func switches(view View) string {
	name := "YesMan: "
	if view.Simulated {
		name = "YesMan (simulation): "
	}
	isAlone := !view.HasAgent()
	switch {
	case view.State == api.Error:
		return name + wording.State(api.Error).Name
	case isAlone && view.AllPaused:
		return name + wording.State(api.NoAntigravity).Name + ", all paused"
	case isAlone:
		return name + wording.State(api.NoAntigravity).Name
	case len(view.Workspaces) == 0 && view.AllPaused:
		return name + "all paused"
	case len(view.Workspaces) == 0:
		return name + "on"
	}
	return fmt.Sprintf("%s%d of %s on", name, countOn(view.Workspaces), text.Count(len(view.Workspaces), "workspace"))
}

func activity(status api.Status) (words string) {
	switch working := countRuns(status.Runs, api.RunWorking); {
	case status.State == api.Error:
	case working > 0:
		words = " · " + text.Count(working, "agent") + " working"
	case status.Retrying:
		words = " · waiting to retry"
	case status.State != api.NeedsYou && countOn(status.Workspaces) > 0:
		words = " · idle"
	}
	if status.Away {
		words += " · Away"
	}
	return words
}

// tooltip holds no text from outside, as some panels read it as markup.
func tooltip(view View, needs string) string {
	paused := len(view.Workspaces) - countOn(view.Workspaces)
	switch {
	case view.State == api.Error:
		return headline(view) + ". See the menu for the error."
	case needs != "":
		return headline(view) + ". " + needs + "."
	case paused > 0:
		return fmt.Sprintf("%s, %d paused%s", switches(view), paused, activity(view.Status))
	}
	return headline(view)
}
