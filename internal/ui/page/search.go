package page

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"yesman/internal/checkpoint"
	"yesman/internal/history"
	"yesman/internal/platform/paths"
)

// foundFile is one change to a file that a search has found.
type foundFile struct {
	shownFile
	Step checkpoint.Checkpoint `json:"step"`
}

type searchReply struct {
	extent
	Files   []foundFile            `json:"files"` // the newest change first
	Folders map[string]shownFolder `json:"folders"`
}

// searchFiles finds the changes to the files whose paths have the query's words. It takes the history's filters.
func (p *Page) searchFiles(ctx context.Context, query url.Values) (reply searchReply, err error) {
	last, err := lastOf(query, "files", maxFiles)
	if err != nil {
		return reply, err
	}
	filter, err := p.parseFilter(query)
	if err != nil {
		return reply, err
	}
	workspaces, err := p.savedWorkspaces(filter)
	if err != nil {
		return reply, err
	}
	var found []foundFile
	for _, workspace := range workspaces {
		words := p.pathWords(filter.Text, workspace)
		if words == "" {
			continue
		}
		hits, err := p.options.Checkpoints.FindFile(ctx, workspace, words, last+1) // The spare one tells whether there are more.
		if err != nil {
			return reply, err
		}
		for _, hit := range hits {
			if !hit.Time.Before(filter.Since) {
				step := shownCheckpoint(hit.Checkpoint)
				found = append(found, each(hit.Changes, func(c checkpoint.Change) foundFile { return foundFile{shownChange(c), step} })...)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b foundFile) int { return b.Step.Time.Compare(a.Step.Time) })
	reply.extent = extent{More: len(found) > last, Capped: last == maxFiles}
	reply.Files = append([]foundFile{}, found[:min(last, len(found))]...)
	reply.Folders = p.folders(workspaces)
	return reply, nil
}

// savedWorkspaces lists the workspaces that have a checkpoint within a filter's workspace and period.
func (p *Page) savedWorkspaces(filter history.Filter) ([]string, error) {
	list, err := p.options.Checkpoints.List(checkpoint.Filter{Workspace: filter.Workspace, Since: filter.Since, Others: true})
	workspaces := each(list, func(c checkpoint.Checkpoint) string { return c.Workspace })
	slices.Sort(workspaces)
	return slices.Compact(workspaces), err
}

// pathWords returns what to look for among a workspace's relative paths, also if a whole path was pasted.
func (p *Page) pathWords(typed, workspace string) string {
	typed = strings.TrimSpace(strings.ReplaceAll(typed, `"`, ""))
	if rest, found := paths.CutHome(typed); found {
		typed = p.options.Home + "/" + rest
	}
	return strings.TrimPrefix(relativeTo(workspace, typed), "./")
}

// relativeTo returns a path as a workspace's changes give it, or unchanged if it lies elsewhere.
func relativeTo(workspace, path string) string {
	if workspace == "" || !paths.Holds(workspace, path) {
		return path
	}
	names := func(path string) []string {
		return strings.FieldsFunc(paths.Clean(path), func(r rune) bool { return r == '/' || r == '\\' })
	}
	return strings.Join(names(path)[len(names(workspace)):], "/")
}
