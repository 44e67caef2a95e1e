package launch

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// agent is one row of the table.
type agent struct {
	name         string
	auto, bypass string // the flags of each mode; empty if the agent has no such mode
	// shapes are the argument lists that get flags. F marks where they go, and
	// ID and PROMPT each stand for one argument that is not an option.
	shapes []string
	// subcommands would otherwise pass for an ID or a PROMPT.
	subcommands []string
	// isServed is set if YesMan can answer the agent's prompts, once that has been given a token.
	isServed bool
}

var agents = []agent{
	{
		name: "claude", auto: "--permission-mode auto", bypass: "--dangerously-skip-permissions",
		shapes: []string{"F", "F --resume", "F --resume ID", "F -r", "F -r ID", "F --continue", "F -c", "F -p PROMPT"},
	},
	{
		name: "codex", auto: "--approve-for-me", bypass: "--dangerously-bypass-approvals-and-sandbox",
		shapes:      []string{"F", "resume F", "resume F ID", "resume F --last", "exec F PROMPT", "exec F resume ID PROMPT"},
		subcommands: []string{"resume", "review", "fork", "help"},
	},
	{
		name: "agy", auto: "--mode auto", bypass: "--dangerously-skip-permissions --mode accept-edits",
		shapes:   []string{"F", "F --conversation ID", "F -c", "F -p PROMPT"},
		isServed: true,
	},
	{
		name: "gemini", auto: "--approval-mode=auto_edit", bypass: "--approval-mode=yolo",
		shapes: []string{"F", "F --resume", "F --resume ID", "F -p PROMPT"},
	},
	{
		name: "opencode", bypass: "--auto",
		shapes: []string{"F", "F -s ID", "F -c", "run F PROMPT"},
	},
	{
		name: "cursor-agent", auto: "--auto-review", bypass: "--force",
		shapes: []string{"F", "F --resume ID", "F --continue", "F -p PROMPT"},
	},
}

// Agents returns the names of the agents that can be launched.
func Agents() []string {
	names := make([]string, len(agents))
	for i, a := range agents {
		names[i] = a.name
	}
	return names
}

// identify knows an agent by the base name of its program.
func identify(program string) (agent, error) {
	name := program[strings.LastIndexAny(program, `/\`)+1:]
	if lower := strings.ToLower(name); strings.HasSuffix(lower, ".exe") || strings.HasSuffix(lower, ".cmd") {
		name = lower[:len(lower)-len(".exe")]
	} else if runtime.GOOS == "windows" {
		name = lower
	}
	i := slices.IndexFunc(agents, func(a agent) bool { return a.name == name })
	if i < 0 {
		return agent{}, fmt.Errorf("unknown agent %q; the known ones are %s", program, strings.Join(Agents(), ", "))
	}
	return agents[i], nil
}

func (a agent) flags(mode Mode) []string {
	switch mode {
	case Auto:
		return strings.Fields(a.auto)
	case Bypass:
		return strings.Fields(a.bypass)
	}
	return nil
}

// flagPosition returns where in args the flags go, if args have a known shape.
func (a agent) flagPosition(args []string) (position int, known bool) {
	for _, shape := range a.shapes {
		words := strings.Fields(shape)
		position = slices.Index(words, "F")
		if slices.EqualFunc(slices.Delete(words, position, position+1), args, a.fits) {
			return position, true
		}
	}
	return 0, false
}

func (a agent) fits(word, arg string) bool {
	if word == "ID" || word == "PROMPT" {
		return !strings.HasPrefix(arg, "-") && !slices.Contains(a.subcommands, arg)
	}
	return word == arg
}
