package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"yesman/internal/agent"
	"yesman/internal/agent/agenttest"
	"yesman/internal/config"
	"yesman/internal/guard"
	"yesman/internal/platform/paths"
	"yesman/internal/platform/paths/pathstest"
)

const (
	home    = "/home/dev"
	project = home + "/app"
)

func parse(t *testing.T, text string) *config.Settings {
	t.Helper()
	settings, err := config.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return &settings
}

func askerIn(workspace string) Asker {
	folders := []string{workspace}
	return Asker{Agent: agent.Codex, Workspace: workspace, HasFolder: true, Folders: folders, Starts: folders, Home: home}
}

// judge goes by the text alone, since these folders do not exist.
func judge(t *testing.T, prompt agent.Prompt, asker Asker, s Situation) Decision {
	t.Helper()
	return New(nil, []string{home + "/own"}).Judge(t.Context(), prompt, Resolve(t.Context(), prompt, asker), s)
}

func bash(line string) agent.Prompt {
	prompt := agenttest.Command(line)
	prompt.Shell = "bash"
	return prompt
}

func onFile(kind agent.Kind, path string) agent.Prompt {
	return agent.Prompt{Kind: kind, Text: path, Paths: []string{path}, Answerable: true}
}

func with(prompt agent.Prompt, change func(*agent.Prompt)) agent.Prompt {
	change(&prompt)
	return prompt
}

func TestVerdicts(t *testing.T) {
	const passed guard.Rule = "passed"
	announce := func(path, text string) agent.Prompt {
		return with(onFile(agent.KindFileEdit, path), func(p *agent.Prompt) {
			p.Passable = true
			p.NewText = text
		})
	}
	for name, c := range map[string]struct {
		settings  string
		prompt    agent.Prompt
		situation Situation
		want      guard.Rule
	}{
		"an ordinary command":  {prompt: bash("make")},
		"a destructive one":    {prompt: bash("rm -rf ~/Documents"), want: guard.DeleteOutside},
		"the guard off":        {settings: "guard.enabled = false", prompt: bash("rm -rf ~/Documents")},
		"a loop":               {prompt: bash("make"), situation: Situation{Failures: 5}, want: RuleRepeat},
		"the turn limit":       {prompt: bash("make"), situation: Situation{TurnLimit: 3}, want: RuleTurnLimit},
		"a stop that failed":   {settings: "guard.enabled = false", prompt: bash("ls"), situation: Situation{Stopped: true}, want: RuleStopped},
		"a refused answer":     {prompt: bash("ls"), situation: Situation{Refusal: "no"}, want: RuleRefused},
		"no command":           {prompt: agent.Prompt{Kind: agent.KindCommand, Answerable: true}, want: RuleEmptyCommand},
		"a shell to type into": {prompt: with(bash("bash"), func(p *agent.Prompt) { p.UnseenInput = true }), want: "unseen-input"},
		"a plan":               {prompt: agent.Prompt{Kind: agent.KindPlan}, want: RulePlan},
		"a plan under Away":    {prompt: agent.Prompt{Kind: agent.KindPlan}, situation: Situation{Away: true}},

		"a read":                   {prompt: onFile(agent.KindFileRead, "/etc/hosts"), want: RuleNotACommand},
		"a read that is allowed":   {settings: "accept.file_reads = true", prompt: onFile(agent.KindFileRead, "/etc/hosts")},
		"a read of a key":          {prompt: onFile(agent.KindFileRead, "~/.ssh/id_rsa"), want: guard.ReadCredentials},
		"an edit outside":          {prompt: onFile(agent.KindFileEdit, "~/.bashrc"), want: guard.EditOutside},
		"an announced edit":        {prompt: announce("main.go", ""), want: passed},
		"one that is allowed":      {settings: "accept.file_edits = true", prompt: announce("main.go", "")},
		"one outside":              {settings: "accept.file_edits = true", prompt: announce("~/.bashrc", ""), want: passed},
		"one at the turn limit":    {settings: "accept.file_edits = true", prompt: announce("a", ""), situation: Situation{TurnLimit: 3}, want: passed},
		"one of YesMan's own":      {prompt: announce("~/own/config.toml", ""), want: guard.Self},
		"one that ends every hook": {prompt: announce(".claude/settings.json", `{"disableAllHooks": true}`), want: guard.Self},
	} {
		t.Run(name, func(t *testing.T) {
			c.situation.Settings = parse(t, c.settings)
			decision := judge(t, c.prompt, askerIn(project), c.situation)
			got := decision.Rule
			if !decision.Hold && decision.Pass {
				got = passed
			}
			if got != c.want {
				t.Errorf("got %q (%s), want %q", got, decision.Reason, c.want)
			}
		})
	}
}

func TestTheAgentsOwnTempFolderIsOne(t *testing.T) {
	asker, prompt, situation := askerIn(project), bash("rm -rf ~/scratch/x"), Situation{Settings: parse(t, "")}
	if !judge(t, prompt, asker, situation).Hold {
		t.Fatal("it passes as an ordinary folder")
	}
	asker.Temp = []string{home + "/scratch"}
	if decision := judge(t, prompt, asker, situation); decision.Hold {
		t.Error(decision.Reason)
	}
}

func TestAReasonNamesTheAgent(t *testing.T) {
	decision := judge(t, agent.Prompt{Kind: agent.KindQuestion}, askerIn(project), Situation{Settings: parse(t, "")})
	if !strings.HasSuffix(decision.Reason, "answer it in Codex.") {
		t.Errorf("the reason is %q", decision.Reason)
	}
}

func TestTheDecisionHasEveryRealPathInWhichACommandActs(t *testing.T) {
	dir := paths.Resolve(t.TempDir())
	app, link := filepath.Join(dir, "app"), filepath.Join(dir, "link")
	if err := os.MkdirAll(filepath.Join(app, "web"), 0o700); err != nil {
		t.Fatal(err)
	}
	pathstest.Link(t, app, link)
	prompt := bash("cd web && echo x > ../notes")
	resolved := New(guard.LocalDisk(), nil).Judge(t.Context(), prompt, Resolve(t.Context(), prompt, askerIn(link)), Situation{Settings: parse(t, "")}).Paths
	has := func(list []string, path string) bool {
		return slices.ContainsFunc(list, func(p string) bool { return paths.Key(p) == paths.Key(path) })
	}
	if !has(resolved.Used, app) || !has(resolved.Used, filepath.Join(app, "web")) || !has(resolved.Written, filepath.Join(app, "notes")) {
		t.Errorf("it works in %q, and writes %q", resolved.Used, resolved.Written)
	}
}

func TestAPauseComesBeforeEveryReasonButADanger(t *testing.T) {
	situation, pause := Situation{Settings: parse(t, "")}, Pause{Path: home}
	if paused := judge(t, bash("npm publish"), askerIn(project), situation).Under(pause); paused.Rule != RulePaused || paused.Allowable {
		t.Errorf("a release under a pause: %+v", paused.Verdict)
	}
	decision := judge(t, bash("rm -rf ~/Documents"), askerIn(project), situation)
	if paused := decision.Under(pause); paused.Rule != guard.DeleteOutside || !strings.Contains(paused.Reason, "paused") || paused.Allowable {
		t.Errorf("a delete under a pause: %+v", paused.Verdict)
	}
	if same := decision.Under(Pause{}); same.Rule != guard.DeleteOutside || !same.Allowable {
		t.Errorf("under none: %+v", same.Verdict)
	}
}

func TestUnsavedNamesTheFilesAndTheCause(t *testing.T) {
	decision := judge(t, bash("rm big.db"), askerIn(project), Situation{Settings: parse(t, "")}).Unsaved([]string{"big.db"}, "the disk is full")
	if decision.Rule != guard.Unsaved || !strings.Contains(decision.Reason, "big.db") || !strings.Contains(decision.Reason, "the disk is full") {
		t.Errorf("the verdict is %+v", decision.Verdict)
	}
}

func TestAPromptIsJudgedWithNoApp(t *testing.T) {
	conversation := agent.Conversation{Folders: []string{project}}
	alone := Alone{Agent: agent.Claude, Settings: parse(t, `guard.hold = ["./deploy"]`), Home: home}
	for line, want := range map[string]guard.Rule{"make": "", "rm -rf ~/Documents": guard.DeleteOutside, "./deploy": guard.UserHold} {
		if verdict := JudgeAlone(t.Context(), bash(line), conversation, alone); verdict.Rule != want {
			t.Errorf("%s: got %+v, want %q", line, verdict, want)
		}
	}
}
