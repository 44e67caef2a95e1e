package hook

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"yesman/internal/agent"
	"yesman/internal/hook/recording"
)

var update = flag.Bool("update", false, "write what the recordings give to testdata")

// Every prompt is accepted here. So where the recording hook said no, the call ends with no result.
func TestRecordingsGiveTheirPromptsStepsAndEndings(t *testing.T) {
	for _, d := range dialects() {
		t.Run(string(d.Agent), func(t *testing.T) {
			var got strings.Builder
			for _, file := range recording.Names(d.Agent) {
				fmt.Fprintf(&got, "== %s\n", file)
				newScene(t, d).replay(file, &got)
			}
			golden := filepath.Join("testdata", string(d.Agent)+".txt")
			if *update {
				must(t, os.WriteFile(golden, []byte(got.String()), 0o644))
			}
			want, err := os.ReadFile(golden)
			must(t, err)
			if got.String() != string(want) {
				t.Errorf("this differs from %s, which -update rewrites:\n%s", golden, &got)
			}
		})
	}
}

// replay writes one line for each call that has an effect.
func (s *scene) replay(file string, trace *strings.Builder) {
	calls, err := recording.Read(s.dialect.Agent, file, s.workspace)
	must(s.T, err)
	endings := map[string]bool{}
	for _, call := range calls {
		event := s.dialect.understand(call.Payload, s.setup())
		reply := s.send(call.Payload)
		var effects []string
		if event.Kind == Unknown {
			effects = append(effects, event.Text)
		}
		for _, step := range s.finished {
			effects = append(effects, describeStep(step))
		}
		s.finished = nil
		view := s.views[event.Session]
		for _, p := range view.Prompts {
			effects = append(effects, fmt.Sprintf("%s %q in %s", p.Kind, p.Text, p.Cwd))
			s.give(p, agent.Answer{Accept: true})
		}
		if ending := view.Ending; ending != nil && !endings[ending.Key] {
			endings[ending.Key] = true
			effects = append(effects, describeEnding(*ending))
		}
		if view.ParentID == "" && view.ID != "" && (len(view.Folders) != 1 || view.Folders[0] != s.workspace) {
			s.Errorf("after %s in %s the folders are %q", call.Event, file, view.Folders)
		}
		if len(reply) == 0 {
			effects = append(effects, "the hook waits")
		} else if text := s.dialect.encode(event, <-reply).reply.text(); text != "" {
			effects = append(effects, strings.TrimSpace(text))
		}
		if len(effects) > 0 {
			line := cmp.Or(call.Event, string(event.Kind)) + ": " + strings.Join(effects, "; ")
			if view.ParentID != "" {
				line = "subagent " + line
			}
			trace.WriteString(s.portable(line) + "\n")
		}
	}
}

func (s *scene) portable(line string) string {
	quoted := strings.ReplaceAll(s.workspace, `\`, `\\`)
	return strings.NewReplacer(quoted+`\\`, "./", s.workspace+`\`, "./", s.workspace, ".").Replace(line)
}

func describeStep(step agent.Step) string {
	switch {
	case step.FromPerson:
		return "the person wrote"
	case step.Command.Line == "" && len(step.Edits) == 0:
		return fmt.Sprintf("%q never ran", step.Summary)
	case step.ExitCode != nil && step.Command.Line != "":
		return fmt.Sprintf("%q exited with %d", step.Summary, *step.ExitCode)
	case step.Failed:
		return fmt.Sprintf("%q failed", step.Summary)
	}
	return fmt.Sprintf("%q ended", step.Summary)
}

func describeEnding(e agent.Ending) string {
	outcome := map[agent.Outcome]string{agent.Done: "done", agent.Stopped: "stopped", agent.Failed: "failed", agent.Lost: "lost"}[e.Outcome]
	if e.Cause == agent.Passing {
		outcome += " for now"
	}
	return fmt.Sprintf("%s, %q", outcome, cut(e.Said+e.Error, 40))
}
