package review

import (
	"strings"
	"time"

	"yesman/internal/display"
	"yesman/internal/folder"
	"yesman/lsclient"
	"yesman/watcher"
)

// promptView is the one view that is not masked: the person decides on it.
type promptView struct {
	ID        string        `json:"id"`
	Kind      lsclient.Kind `json:"kind"`
	Workspace string        `json:"workspace"`
	Title     string        `json:"title"`
	// Pieces is the text, cut wherever Part stands in it.
	Pieces        []string            `json:"pieces"`
	Part          string              `json:"part"`
	Cwd           string              `json:"cwd"`
	Diff          []lsclient.DiffLine `json:"diff"`
	Rule          string              `json:"rule"`
	Reason        string              `json:"reason"`
	Since         time.Time           `json:"since"`
	LeavesSandbox bool                `json:"leavesSandbox"`
	Answerable    bool                `json:"answerable"`
	CarriesReason bool                `json:"carriesReason"`
	Allowable     bool                `json:"allowable"`
}

func (p *Page) viewPrompt(prompt watcher.Pending) promptView {
	pieces := []string{prompt.Text}
	if prompt.Part != "" {
		pieces = strings.Split(prompt.Text, prompt.Part)
	}
	return promptView{
		ID: prompt.ID, Kind: prompt.Kind, Workspace: maskedLine(prompt.WorkspaceName), Title: maskedLine(prompt.Title),
		Pieces: viewEach(pieces, display.Visible), Part: display.Visible(prompt.Part),
		Cwd:  display.Line(folder.Abbreviate(prompt.Cwd, p.options.Home), 0),
		Diff: viewEach(prompt.Diff, viewDiffLine),
		Rule: string(prompt.Rule), Reason: display.Visible(prompt.Reason), Since: prompt.Since,
		LeavesSandbox: prompt.LeavesSandbox, Answerable: prompt.Answerable, CarriesReason: prompt.CarriesReason,
		Allowable: prompt.Allowable,
	}
}

func viewDiffLine(line lsclient.DiffLine) lsclient.DiffLine {
	line.Text = display.Visible(line.Text)
	return line
}
