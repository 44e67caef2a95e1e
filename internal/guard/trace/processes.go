package trace

import (
	"strings"

	"yesman/internal/guard/shell"
)

// pgrep gives the name or the pattern in place of the ids, or with none every process.
func (s step) pgrep() []word {
	o := shell.Parse(s.Args, "-u -U -P -g -d")
	if len(o.Operands) == 0 && o.Has("-u -U") {
		return shell.Roughly(shell.Words("."))
	}
	return shell.Roughly(o.Operands)
}

func (s step) ps() []word {
	o := shell.Parse(s.Args, "-C -p -o --ppid --pid")
	if picked := o.Values("-C -p --ppid --pid"); picked != nil {
		return shell.Roughly(picked)
	}
	if s.HasArg("/fi") {
		return shell.Unknown()
	}
	return shell.Words(shell.Processes)
}

// readsProcesses reports whether the step's input is the list of all processes.
func (s step) readsProcesses() bool { return len(s.Stdin) == 1 && s.Stdin[0].Text == shell.Processes }

func (s step) getProcess() []word {
	if names := s.Param("name", "processname", "id"); names != nil {
		return shell.Roughly(names)
	}
	return shell.Words(shell.Processes)
}

func (s step) getCimInstance() []word {
	class := shell.Map(s.Param("classname"), strings.ToLower)
	switch {
	case shell.Join(class, "").Text != "win32_process":
		return class
	case s.Switch("filter"):
		return shell.Roughly(s.Param("filter"))
	}
	return shell.Words(shell.Processes)
}
