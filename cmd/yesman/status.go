package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"yesman/internal/api"
	"yesman/internal/platform/paths"
	"yesman/internal/ui/text"
	"yesman/internal/ui/wording"
)

func newStatusCommand() *cobra.Command {
	var asJSON, follow bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the workspaces, their state and any problem",
		Long: `Show the workspaces, their state and any problem. With --follow it prints one line
now and one at each change. When the app ends, a last line says not-running, and
the exit status is 3.`,
		Example: "  yesman status\n  yesman status --json\n  yesman status --follow    # for a status bar",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if follow {
				return followStatus(cmd, asJSON)
			}
			status, err := askStatus(cmd)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printStatusJSON(cmd.OutOrStdout(), status)
			}
			return printStatus(cmd.OutOrStdout(), status)
		},
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "print a line at each change")
	return addJSONFlag(cmd, &asJSON)
}

// printStatusJSON leaves the pending prompts out, because their text is not masked.
func printStatusJSON(out io.Writer, s api.Status) error {
	s.Pending = nil
	s.Workspaces, s.Problems, s.Quota = orEmpty(s.Workspaces), orEmpty(s.Problems), orEmpty(s.Quota)
	s.Unasked, s.Losses, s.Agents = orEmpty(s.Unasked), orEmpty(s.Losses), orEmpty(s.Agents)
	for i := range s.Workspaces {
		s.Workspaces[i].Agents = orEmpty(s.Workspaces[i].Agents)
	}
	s.Runs, s.DeadRuns, s.Unguarded = orEmpty(s.Runs), orEmpty(s.DeadRuns), orEmpty(s.Unguarded)
	return text.WriteJSON(out, s)
}

func printStatus(out io.Writer, status api.Status) error {
	for _, line := range slices.Concat(troubleLines(status), switchLines(status)) {
		fmt.Fprintln(out, text.Line(line, 0))
	}
	if len(status.Workspaces) == 0 {
		return nil
	}
	_, home := surroundings()
	rows := [][]string{{"WORKSPACE", "STATE", "ACCEPTED", "PENDING", "UNDO", "AGENTS", "PATH"}}
	for _, w := range status.Workspaces {
		state := string(w.State)
		if !w.PausedUntil.IsZero() {
			state += " until " + clockTime(w.PausedUntil)
		}
		path := cmp.Or(paths.Abbreviate(w.Path, home), "(no folder)")
		rows = append(rows, []string{w.Name, state, strconv.Itoa(w.Accepted), strconv.Itoa(w.Pending), string(w.Undo), agentList(w), path})
	}
	err := printTable(out, rows)
	for _, line := range workspaceNotes(status.Workspaces) {
		fmt.Fprintln(out, text.Line(line, 0))
	}
	return err
}

func agentList(w api.Workspace) string {
	var names []string
	for _, name := range w.Agents {
		names = append(names, wording.Agent(name))
	}
	return cmp.Or(strings.Join(names, ", "), "-")
}

// troubleLines say what needs the person, and what they can do about it.
func troubleLines(status api.Status) (lines []string) {
	for _, problem := range status.Problems {
		lines = append(lines, "Problem: "+problem)
	}
	if n := len(status.Pending); n > 0 {
		lines = append(lines, "Waiting for you: "+text.Count(n, "prompt")+". See 'yesman pending'.")
	}
	short := shortIDs(dismissibleIDs(status), runIDs(status.Runs))
	for _, run := range status.Runs {
		if run.State == api.RunStalled || run.State == api.RunRetrying {
			lines = append(lines, fmt.Sprintf("Run %s in %s is %s: %s",
				short(run.ID), wording.WithAgent(run.WorkspaceName, run.Agent), wording.Run(run.State).Lower(), cmp.Or(runDetail(run), run.Title)))
		}
	}
	for _, run := range status.DeadRuns {
		line := fmt.Sprintf("Run %s: %s: %s", wording.Dead.Lower(), run.Title, runDetail(run))
		if run.ID != "" {
			line += fmt.Sprintf(" (%s in %s)", short(run.ID), wording.WithAgent(run.WorkspaceName, run.Agent))
		}
		lines = append(lines, line)
	}
	lines = append(lines, runAdvice(status.Runs)...)
	for _, command := range status.Unguarded {
		lines = append(lines, fmt.Sprintf("%s: %s did not ask, and the guard would have held it (%s): %s (%s)",
			wording.Unguarded.Name, wording.Agent(command.Agent), command.Rule, text.Line(command.Text, maxDetailWidth), short(command.ID)))
	}
	if len(status.Unguarded) > 0 {
		lines = append(lines, "See what it changed with 'yesman open', and mark it as seen with 'yesman dismiss ID'.")
	}
	for _, loss := range status.Losses {
		lines = append(lines, fmt.Sprintf("Loss in %s: %s: %s (%s)",
			wording.WithAgent(loss.WorkspaceName, loss.Agent), text.Line(loss.Text, maxDetailWidth), loss.Summary, short(loss.ID)))
	}
	for _, card := range status.Unasked {
		lines = append(lines, fmt.Sprintf("%s. %s 'yesman dismiss %s' hides this.", wording.RunsUnasked(card.Agent), card.Advice, card.ID))
	}
	return lines
}

func switchLines(status api.Status) (lines []string) {
	if status.Simulated {
		lines = append(lines, "This is the demo's simulation.")
	}
	if status.Away {
		lines = append(lines, describeAway(status))
	}
	if status.AllPaused {
		end := "'yesman resume --all --keep-pauses'"
		if !status.AllPausedUntil.IsZero() {
			end = clockTime(status.AllPausedUntil)
		}
		lines = append(lines, "Workspaces that appear start paused, until "+end+".")
	}
	switch {
	case !status.HasAgent():
		lines = append(lines, wording.State(api.NoAntigravity).Name+".")
	case len(status.Workspaces) == 0:
		lines = append(lines, "No workspace is open.")
	}
	for _, a := range status.Agents {
		switch {
		case a.Connected:
			lines = append(lines, a.Name.Title()+": "+wording.Connection(a)+".")
		case a.Installed:
			lines = append(lines, fmt.Sprintf("%s: %s; 'yesman connect %s' guards it.", a.Name.Title(), wording.Connection(a), a.Name))
		}
	}
	return lines
}

// workspaceNotes say where the person is less protected than they may think.
func workspaceNotes(workspaces []api.Workspace) (lines []string) {
	for _, w := range workspaces {
		if note := wording.UndoNote(w); note != "" && w.Undo != api.UndoOff {
			lines = append(lines, w.Name+": "+note)
		}
		if w.Unasked > 0 {
			lines = append(lines, fmt.Sprintf("%s: %s %s, past the guard. %s", w.Name, text.Count(w.Unasked, "command"), wording.Unasked.Lower(), w.UnaskedAdvice))
		}
	}
	return lines
}
