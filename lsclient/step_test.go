package lsclient

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
	"yesman/lsclient/sim/recorded"
)

func outline(step Step) string {
	var parts []string
	add := func(holds bool, format string, args ...any) {
		if holds {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(step.Command.Line != "", "ran %s in %s", step.Command.Line, step.Command.Cwd)
	if step.ExitCode != nil {
		add(true, "exit %d", *step.ExitCode)
	}
	add(step.Failed, "failed")
	add(step.Unasked, "unasked")
	add(step.Background, "background")
	add(step.Progress == Underway, "at %s", step.LastLine)
	add(step.Edited != "", "edited %s", step.Edited)
	add(step.Said != "", "said")
	add(step.Error != nil, "error")
	add(step.Incidental, "incidental")
	if step.Input != nil {
		add(step.Input.NamesModel(), "asked %s", step.Input.Text)
	}
	if p := step.Prompt; p != nil {
		add(true, "%s %.30q", p.Kind, p.Text)
		for _, line := range p.Diff {
			add(true, "%s %s", line.Change, line.Text)
		}
		add(p.Trigger != agent.ByDefault, "by a rule")
		add(!p.Answerable, "not answerable")
		add(len(p.Questions) > 0, "with options")
	}
	return strings.Join(parts, ", ")
}

func TestEachRecordedStep(t *testing.T) {
	want := map[string]string{
		"agy15/command_background_failed": "ran fixture text 12 in /fixture/path20, exit 2, failed, background",
		"agy15/command_generic_done":      "ran echo fixture in /fixture, exit 0",
		"agy15/command_running_stdin":     "ran echo fixture in /fixture, unasked, background, at Continue [y/n]?",
		"agy15/edit_done":                 "edited /fixture/hello.txt",
		"agy15/edit_generic_done":         "edited /fixture/hello.txt",
		"steps/ask_question_waiting":      `question "What type of project or improv", not answerable, with options`,
		"steps/checkpoint":                "incidental",
		"steps/planner_response_text":     "said",
		"steps/run_command_done":          "ran pwd in /Users/dev/.gemini/antigravity-cli/scratch, exit 0",
		"steps/run_command_waiting":       `command "pwd"`,
		"steps/user_input":                "asked Say hello in one short sentence.",
	}
	for _, name := range recorded.Names() {
		if got := outline(newStep(Summary{}, 0, recorded.Step(name))); got != want[name] {
			t.Errorf("%s: got %q, want %q", name, got, want[name])
		}
		delete(want, name)
	}
	if len(want) > 0 {
		t.Errorf("not recorded: %q", want)
	}
}

func TestWaitingStepsOfRecentBuilds(t *testing.T) {
	singledOut := recorded.Waiting("agy15/command_generic_done")
	singledOut.GetRequestedInteraction().GetPermission().GetTriggerSource().Detail = new("command(echo *)")
	write := sim.Tool("write_file", "Path", "/x", "Content", "a\n", "Append", "true")
	write.Status, write.RequestedInteraction = singledOut.GetStatus(), sim.Permission("write_file", "/x").GetRequestedInteraction()
	withoutLine := sim.Permission("unsandboxed", "git")
	withoutLine.Step = nil
	for want, step := range map[string]*lspb.Step{
		`command "echo fixture"`:                                                      recorded.Waiting("agy15/command_generic_done"),
		`command "echo fixture", by a rule`:                                           singledOut,
		`file-edit "/fixture/hello.txt", removed old, added new`:                      recorded.Waiting("agy15/edit_generic_done"),
		`mcp "echo/ping {\"text\":\"asked158\"}", by a rule`:                          recorded.Waiting("agy15/mcp_generic_done"),
		`other "A standing permission for comm", not answerable`:                      sim.Grant("command", "*"),
		`other "A standing permission for unsa", not answerable`:                      withoutLine,
		`file-edit "/x", remark This would be added at the end of the file., added a`: write,
	} {
		if got := outline(newStep(Summary{}, 0, step)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWhenAQuotaResets(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"Individual quota reached. Resets in 4h47m34s.":                                      4*time.Hour + 47*time.Minute + 34*time.Second,
		"You have exhausted your capacity on this model. Your quota will reset after 4m42s.": 282 * time.Second,
		"Individual quota reached. Resets in 6d 2h.":                                         146 * time.Hour,
		"Your quota will reset after 0s.":                                                    0,
		"Too many requests":                                                                  0,
	} {
		var got Error
		written := time.Now()
		if got.describeLimit(text, written); (got.Cause == agent.Passing) != (want == 0) || want > 0 && got.Resets.Sub(written) != want {
			t.Errorf("%q gave %+v", text, got)
		}
	}
}

func TestRepeatedCallsShareAKey(t *testing.T) {
	key := func(path, summary string) string {
		return newStep(Summary{}, 0, sim.Tool("read_file", "Path", path, "toolSummary", summary)).Call
	}
	if key("/a", "Read") != key("/a", "Read again") || key("/a", "Read") == key("/b", "Read") {
		t.Error("the key does not follow the arguments alone")
	}
}
