package page

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"yesman/internal/checkpoint"
	"yesman/internal/ui/text"
)

const maxFiles = 2000

// selection is how the browser names changes: a step's or its run's, and of those perhaps one file's.
type selection struct {
	Checkpoint string `json:"checkpoint"`
	Run        bool   `json:"run"`
	File       string `json:"file"` // the id of its path
}

func selectionOf(query url.Values) selection {
	return selection{query.Get("checkpoint"), query.Get("run") == "true", query.Get("file")}
}

// steps leaves the file out.
func (s selection) steps() checkpoint.Selection {
	return checkpoint.Selection{ID: s.Checkpoint, Run: s.Run}
}

// tally counts changed files.
type tally struct {
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Deleted int `json:"deleted"`
}

func tallyOf(changes []checkpoint.Change) (t tally) {
	counts := map[checkpoint.Verb]*int{checkpoint.Added: &t.Added, checkpoint.Changed: &t.Changed, checkpoint.Deleted: &t.Deleted}
	for _, change := range changes {
		*counts[change.Change]++
	}
	return t
}

type shownFile struct {
	ID string `json:"id"`
	checkpoint.Change
	Back bool `json:"back"` // the change is gone, by an undo or otherwise
}

type changesReply struct {
	extent
	Of       checkpoint.Checkpoint `json:"of"`
	Title    string                `json:"title"`
	Back     int                   `json:"back"` // how many of all the changes are gone
	Folder   shownFolder           `json:"folder"`
	UndoneAt time.Time             `json:"undone_at,omitzero"` // when the person last used Undo on these changes
	Tally    tally                 `json:"tally"`
	Files    []shownFile           `json:"files"` // those that match the query's text, the losses first
}

func (p *Page) readChanges(ctx context.Context, query url.Values) (reply changesReply, err error) {
	last, err := lastOf(query, "files", maxFiles)
	if err != nil {
		return reply, err
	}
	selected := selectionOf(query)
	if workspace := query.Get("workspace"); workspace != "" {
		selected.Checkpoint, err = p.latestChange(ctx, workspace, query.Get("run_id"))
		if err != nil {
			return reply, err
		}
	}
	subject, err := p.options.Checkpoints.Describe(ctx, selected.steps())
	if err != nil {
		return reply, err
	}
	changes, err := p.options.Checkpoints.Changes(ctx, selected.steps())
	if err != nil {
		return reply, err
	}
	// The changes are worth showing also when the workspace cannot be read. Nothing is then said to be back.
	back, _ := p.options.Checkpoints.Back(ctx, selected.steps())
	of := subject.Of
	reply = changesReply{
		Of: shownCheckpoint(of), Title: shownTitle(subject), Folder: p.folders([]string{of.Workspace})[idOf(of.Workspace)],
		Tally: tallyOf(changes), UndoneAt: p.undoneAt(of, selected.Run),
	}
	for _, change := range changes {
		if back[change.Path] {
			reply.Back++
		}
	}
	changes = matching(changes, query.Get("text"))
	reply.More, reply.Capped = len(changes) > last, last == maxFiles
	reply.Files = each(lossesFirst(changes, last), func(change checkpoint.Change) shownFile {
		file := shownChange(change)
		file.Back = back[change.Path]
		return file
	})
	return reply, nil
}

// matching keeps the changes whose path has each of the words in text.
func matching(changes []checkpoint.Change, text string) []checkpoint.Change {
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(text, `\`, "/")))
	return slices.DeleteFunc(changes, func(change checkpoint.Change) bool {
		path := strings.ToLower(change.Path)
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(path, word) })
	})
}

// lossesFirst sorts changes by what the person would miss most, and returns the first n.
func lossesFirst(changes []checkpoint.Change, n int) []checkpoint.Change {
	rank := func(change checkpoint.Change) int {
		if change.Git != "" {
			return -1
		}
		return slices.Index([]checkpoint.Verb{checkpoint.Deleted, checkpoint.Changed, checkpoint.Added}, change.Change)
	}
	slices.SortStableFunc(changes, func(a, b checkpoint.Change) int { return cmp.Compare(rank(a), rank(b)) })
	return changes[:min(n, len(changes))]
}

// resolve returns a selection as the store names it.
func (p *Page) resolve(ctx context.Context, selected selection) (checkpoint.Selection, error) {
	chosen := selected.steps()
	if selected.File == "" {
		return chosen, nil
	}
	path, _, err := p.pathOf(ctx, selected)
	chosen.Paths = []string{path}
	return chosen, err
}

// pathOf returns the path of a selection's file, and the changes that it is among. Only a file that the selection changed has one.
func (p *Page) pathOf(ctx context.Context, selected selection) (string, []checkpoint.Change, error) {
	changes, err := p.options.Checkpoints.Changes(ctx, selected.steps())
	if err != nil {
		return "", nil, err
	}
	for _, change := range changes {
		if idOf(change.Path) == selected.File {
			return change.Path, changes, nil
		}
	}
	return "", nil, errors.New("that file is not among the changes")
}

// shownPath is not masked: the person decides by it, and it is no command.
func shownPath(path string) string { return text.Line(path, 0) }

func shownChange(change checkpoint.Change) shownFile {
	id := idOf(change.Path)
	apply(shownPath, &change.Path, &change.Git, &change.Unsaved)
	return shownFile{ID: id, Change: change}
}

func shownCheckpoint(c checkpoint.Checkpoint) checkpoint.Checkpoint {
	c.Workspace, c.Unsaved, c.Beyond = idOf(c.Workspace), each(c.Unsaved, shownPath), each(c.Beyond, maskedLine)
	apply(masked, &c.Conversation, &c.Text, &c.Asked, &c.Uncovered)
	return c
}

// shownTitle names a selection in words that can follow "Undo".
func shownTitle(subject checkpoint.Subject) string {
	switch {
	case subject.Run:
	case subject.Of.Kind == checkpoint.KindEdit:
		return maskedLine("the edit of " + subject.Of.Text)
	case subject.Of.Kind == checkpoint.KindCommand:
		return "this command"
	}
	return maskedLine(subject.Title)
}
