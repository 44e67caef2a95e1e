package page

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"math"
	"slices"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/platform/paths"
	"yesman/internal/secret"
	"yesman/internal/ui/text"
)

// This file makes values fit for the browser: secrets masked, hidden characters
// spelt out, and an id in place of each workspace's path.

// maxLine bounds, in characters, what is shown on one line.
const maxLine = 300

func (p *Page) shownStatus(s api.Status) api.Status {
	s.Workspaces = each(s.Workspaces, shownWorkspace)
	s.Problems = each(s.Problems, masked)
	s.DeadRuns, s.Runs = each(s.DeadRuns, shownRun), each(s.Runs, shownRun)
	s.Unguarded = each(s.Unguarded, p.shownRecord)
	s.Pending = each(s.Pending, p.shownPrompt)
	s.Quota = each(s.Quota, shownQuota)
	s.Unasked = append([]api.UnaskedCard{}, s.Unasked...) // Never null.
	s.Losses = each(s.Losses, shownLoss)
	return s
}

func shownLoss(loss api.Loss) api.Loss {
	loss.Workspace, loss.Paths = idOf(loss.Workspace), each(loss.Paths, shownPath)
	apply(maskedLine, &loss.WorkspaceName)
	apply(masked, &loss.Text, &loss.Summary)
	return loss
}

func shownWorkspace(w api.Workspace) api.Workspace {
	w.Path = idOf(w.Path)
	apply(maskedLine, &w.Name, &w.LastAccepted, &w.UndoReason)
	return w
}

func shownRun(r api.Run) api.Run {
	r.Workspace = idOf(r.Workspace)
	apply(maskedLine, &r.ID, &r.WorkspaceName, &r.Title, &r.LastLine)
	apply(masked, &r.Asked, &r.Text, &r.Error, &r.Reason)
	return r
}

// shownPrompt leaves the secrets in what the person is asked to decide on.
func (p *Page) shownPrompt(prompt api.Pending) api.Pending {
	prompt.Workspace = idOf(prompt.Workspace)
	prompt.Cwd = text.Line(paths.Abbreviate(prompt.Cwd, p.options.Home), 0)
	apply(maskedLine, &prompt.Conversation, &prompt.WorkspaceName, &prompt.Title, &prompt.Uncovered)
	apply(text.Visible, &prompt.Text, &prompt.Part, &prompt.Reason)
	prompt.Diff = each(prompt.Diff, shownDiffLine)
	prompt.Questions = each(prompt.Questions, func(q agent.Question) agent.Question {
		q.Text, q.Options = text.Visible(q.Text), each(q.Options, text.Visible)
		return q
	})
	return prompt
}

func shownDiffLine(line agent.DiffLine) agent.DiffLine {
	line.Text = text.Visible(line.Text)
	return line
}

func shownQuota(q agent.Quota) agent.Quota {
	// JSON has no NaN, and one bad quota must not take the whole page with it.
	if q.Remaining != nil && (math.IsNaN(*q.Remaining) || math.IsInf(*q.Remaining, 0)) {
		q.Remaining = nil
	}
	q.Name = maskedLine(q.Name)
	return q
}

// shownRecord masks again what the writer masked, since anyone may have edited the file.
func (p *Page) shownRecord(r history.Record) history.Record {
	r.Workspace, r.Cwd, r.Outcome = idOf(r.Workspace), p.maskedPath(r.Cwd), history.Outcome(maskedLine(string(r.Outcome)))
	apply(maskedLine, &r.Conversation, &r.Title, &r.Kind, &r.By, &r.Rule)
	apply(masked, &r.Text, &r.Reason, &r.Error, &r.Uncovered)
	if r.Run != nil {
		r.Run = new(*r.Run)
		apply(masked, &r.Run.Asked, &r.Run.Said, &r.Run.Unseen, &r.Run.WaitsFor)
	}
	return r
}

// shownFolder is how a workspace is named to the person.
type shownFolder struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

func (p *Page) statusFolders(s api.Status) map[string]shownFolder {
	folders := p.folders(each(s.Unguarded, func(r history.Record) string { return r.Workspace }))
	for _, w := range s.Workspaces {
		folders[idOf(w.Path)] = shownFolder{maskedLine(w.Name), p.maskedPath(w.Path)}
	}
	return folders
}

// folders names workspaces by id. It needs no status, as many are closed by now.
func (p *Page) folders(paths []string) map[string]shownFolder {
	folders := map[string]shownFolder{}
	for path, name := range workspaceNames(paths) {
		folders[idOf(path)] = shownFolder{maskedLine(name), p.maskedPath(path)}
	}
	return folders
}

// workspaceNames gives all the spellings of a folder one name, and no two folders the same.
func workspaceNames(list []string) map[string]string {
	spellings := map[string][]string{} // by paths.Key
	names := map[string]string{"": history.GlobalName}
	for _, path := range list {
		if _, met := names[path]; !met {
			names[path] = ""
			key := paths.Key(path)
			spellings[key] = append(spellings[key], path)
		}
	}
	folders := slices.Collect(maps.Values(spellings))
	for i, name := range paths.Names(each(folders, func(spelt []string) string { return spelt[0] }), history.GlobalName) {
		for _, path := range folders[i] {
			names[path] = name
		}
	}
	return names
}

// each never returns nil, which would reach the page as null.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func apply(change func(string) string, fields ...*string) {
	for _, field := range fields {
		*field = change(*field)
	}
}

func masked(words string) string     { return text.Visible(secret.Mask(words)) }
func maskedLine(words string) string { return text.MaskedLine(words, maxLine) }

func (p *Page) maskedPath(path string) string {
	return text.MaskedLine(paths.Abbreviate(path, p.options.Home), 0)
}

// idOf names text to the browser, which gets it only masked and so could not
// send it back. web/fragment.js makes the same id.
func idOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}
