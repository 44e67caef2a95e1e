package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/ui/text"
	"yesman/internal/ui/wording"
)

func newPendingCommand() *cobra.Command {
	var asJSON bool
	return addJSONFlag(&cobra.Command{
		Use:     "pending",
		Short:   "List the prompts, plans and questions that wait for you",
		Example: "  yesman pending\n  yesman pending --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := askStatus(cmd)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printPendingJSON(cmd.OutOrStdout(), status.Pending)
			}
			for _, pending := range status.Pending {
				printPending(cmd.OutOrStdout(), pending)
			}
			return say(cmd, pendingAdvice(status))
		},
	}, &asJSON)
}

func printPendingJSON(out io.Writer, pending []api.Pending) error {
	for _, p := range pending {
		for i := range p.Questions {
			p.Questions[i].Options = orEmpty(p.Questions[i].Options)
		}
	}
	return text.WriteJSON(out, orEmpty(pending))
}

func takesVerdict(p api.Pending) bool { return p.Answerable && p.Kind != agent.KindQuestion }
func takesReplies(p api.Pending) bool { return len(p.Questions) > 0 }

// pendingAdvice says that nothing waits only if YesMan can know it.
func pendingAdvice(status api.Status) string {
	switch {
	case len(status.Pending) > 0:
		return settlingAdvice(status.Pending)
	case status.State == api.Error:
		return "YesMan cannot tell what waits; see 'yesman status'."
	case slices.ContainsFunc(status.Workspaces, api.Workspace.IsPaused):
		return "Nothing waits for you where YesMan is on. Paused workspaces are not looked at."
	}
	return "Nothing waits for you."
}

func settlingAdvice(pending []api.Pending) string {
	var advice []string
	if slices.ContainsFunc(pending, takesVerdict) {
		advice = append(advice, "Settle one with 'yesman accept ID' or 'yesman reject ID', or review them with 'yesman open'.")
	}
	if slices.ContainsFunc(pending, func(p api.Pending) bool { return p.Kind == agent.KindPlan }) {
		advice = append(advice, "Accepting a plan tells the agent to proceed.")
	}
	if slices.ContainsFunc(pending, takesReplies) {
		advice = append(advice, "Answer a question with 'yesman answer ID --option N' or 'yesman answer ID --text TEXT'.")
	}
	return cmp.Or(strings.Join(advice, "\n"), "Answer in "+wording.Agent(pending[0].Agent)+".")
}

func printPending(out io.Writer, p api.Pending) {
	fmt.Fprintf(out, "%s  %s in %s, from %s, waiting for %s\n", p.ID, p.Kind,
		text.Line(workspaceLabel(p.Workspace), 0), wording.Agent(p.Agent), text.Duration(time.Since(p.Since)))
	if !takesReplies(p) {
		printQuoted(out, p.Text)
	}
	for i, question := range p.Questions {
		if len(p.Questions) > 1 {
			fmt.Fprintf(out, "  question %d of %d\n", i+1, len(p.Questions))
		}
		printQuestion(out, question)
	}
	if p.Cwd != "" && p.Cwd != p.Workspace {
		fmt.Fprintln(out, "  would run in", text.Line(p.Cwd, 0))
	}
	if p.LeavesSandbox {
		fmt.Fprintln(out, "  asks to leave the sandbox")
	}
	if why := strings.TrimPrefix(p.Rule+": "+p.Reason, ": "); why != "" {
		fmt.Fprintln(out, " ", text.Line(why, 0))
	}
	if p.Checkpoint != "" {
		fmt.Fprintln(out, "  checkpoint", p.Checkpoint, "has the workspace's files"+exceptFor(p.Uncovered))
	}
	if p.RejectOnly {
		fmt.Fprintf(out, "  It can be granted only in %s, and rejected with 'yesman reject %s'.\n", wording.Agent(p.Agent), p.ID)
	}
	if deadline := wording.Deadline(p, time.Now()); deadline != "" {
		fmt.Fprintln(out, " ", deadline)
	}
	fmt.Fprintln(out)
}

func exceptFor(uncovered string) string {
	if uncovered == "" {
		return ""
	}
	return "; not covered: " + text.Line(uncovered, 0)
}

// printQuoted sets a bar before each line, so that none of the agent's can pass for one of ours.
func printQuoted(out io.Writer, words string) {
	fmt.Fprintln(out, "  |", strings.ReplaceAll(text.Visible(words), "\n", "\n  | "))
}

func printQuestion(out io.Writer, question agent.Question) {
	printQuoted(out, question.Text)
	for i, option := range question.Options {
		fmt.Fprintf(out, "    %d. %s\n", i+1, text.Line(option, 0))
	}
	if question.Multiple {
		fmt.Fprintln(out, "  several options may be chosen")
	}
}
