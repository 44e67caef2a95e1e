package launch

import (
	"fmt"
	"slices"
	"strings"
)

// ModeVariable names the environment variable, of the form AGENT:MODE, through
// which an agent's children of the same kind inherit its mode.
const ModeVariable = "YESMAN_LAUNCH"

// Command is an agent's command line after rewriting.
type Command struct {
	Agent  string
	Argv   []string // the program as typed, then its arguments
	Flags  []string // the arguments that were added
	Notice string   // why none were, when the mode asked for them

	inheritance string // the value for ModeVariable, if flags were added
	needsToken  bool
}

// IsServed reports whether YesMan answers this run's prompts without a hook.
func (c Command) IsServed() bool { return c.needsToken }

// Rewrite adds an agent's flags to argv, which starts with the agent's program.
// The mode is setting, unless inherited, the value of ModeVariable, names the same agent.
//
// Only a bare command, a resume and a task get flags. Leaving all else as typed
// lets an explicit choice win, spares subcommands, and never doubles a flag.
func Rewrite(argv []string, setting Mode, inherited string) (Command, error) {
	a, err := identify(argv[0])
	if err != nil {
		return Command{}, err
	}
	mode := setting
	if name, parentMode, _ := strings.Cut(inherited, ":"); name == a.name && slices.Contains([]Mode{Off, Auto, Bypass}, Mode(parentMode)) {
		mode = Mode(parentMode)
	}
	command := Command{Agent: a.name, Argv: argv}
	flags := a.flags(mode)
	position, known := a.flagPosition(argv[1:])
	switch {
	case mode == Off:
	case len(flags) == 0:
		command.Notice = fmt.Sprintf("no flags added: %s has no %s mode, so it runs as typed", a.name, mode)
	case !known:
		command.Notice = fmt.Sprintf("no flags added: this is not a plain start, resume or task, so %s runs as typed", a.name)
	default:
		command.Argv = slices.Concat(argv[:1+position], flags, argv[1+position:])
		command.Flags = flags
		command.inheritance = a.name + ":" + string(mode)
		command.needsToken = a.isServed && mode == Auto
	}
	return command, nil
}
