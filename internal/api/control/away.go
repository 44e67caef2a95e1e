package control

import (
	"cmp"
	"slices"
	"strings"

	"yesman/internal/api"
	"yesman/internal/config"
	"yesman/internal/ui/text"
	"yesman/internal/ui/wording"
)

// DescribeAway says in one line what Away does under the general settings, and
// whether one of the given workspaces differs from those.
func DescribeAway(settings config.Settings, workspaces ...api.Workspace) string {
	general := awayDeeds(settings.Workspace)
	if slices.ContainsFunc(workspaces, func(w api.Workspace) bool { return awayDeeds(settings.For(w.Path)) != general }) {
		return general + " Some workspaces have settings of their own."
	}
	return general
}

// describeUncovered lists what the person cannot count on while away, on lines of its own. It is "" if all is covered.
func describeUncovered(status api.Status) string {
	const longest = 300
	var gaps []string
	for _, w := range status.Workspaces {
		if w.IsPaused() {
			gaps = append(gaps, w.Name+": it is paused, so its prompts will wait.")
		}
		if w.Undo != api.UndoReady && w.Undo != "" {
			gap := w.Name + ": " + wording.Undo(w.Undo).Lower()
			if w.UndoReason != "" {
				gap += " (" + w.UndoReason + ")"
			}
			gaps = append(gaps, gap+".")
		}
		if w.EditsWait {
			gaps = append(gaps, w.Name+": if its agent asks before an edit, that will wait. To accept edits, run 'yesman config set accept.file_edits true'.")
		}
		if w.Unasked > 0 {
			gaps = append(gaps, w.Name+": commands have run there without asking, and the guard cannot hold those.")
		}
	}
	gaps = append(gaps, status.Problems...)
	if len(gaps) == 0 {
		return ""
	}
	for i, gap := range gaps {
		gaps[i] = text.MaskedLine(gap, longest)
	}
	return "\nNot covered tonight:\n  " + strings.Join(gaps, "\n  ")
}

func awayDeeds(settings config.Workspace) string {
	var deeds []string
	away := settings.Away
	if away.Retries > 0 {
		deeds = append(deeds, "retry up to "+text.Count(away.Retries, "time")+" after an error")
	}
	if away.AfterQuota {
		deeds = append(deeds, "continue after a quota's reset")
	}
	if away.Plans {
		deeds = append(deeds, "proceed with plans")
	}
	if away.Questions {
		deeds = append(deeds, "let the agent decide its questions")
	}
	if after := cmp.Or(settings.Guard.RejectAfter, away.RejectAfter); after > 0 {
		deeds = append(deeds, "reject held commands after "+text.Duration(after))
	}
	if len(deeds) == 0 {
		return "YesMan will only keep the computer awake, as the [away] settings allow no more."
	}
	return "YesMan will " + strings.Join(deeds, ", ") + " and keep the computer awake."
}
