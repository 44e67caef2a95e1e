package hook

import (
	"slices"
	"strings"
	"time"
	"unicode"

	gopsutil "github.com/shirou/gopsutil/v3/process"

	"yesman/internal/agent"
)

// pids is a set of process ids. It is never changed once it has been made.
type pids map[int32]bool

// shownCommand is a held command that the person may also accept in the agent's terminal.
type shownCommand struct {
	session    *session
	call       *call
	runner     process
	line       string
	since      time.Time
	bystanders pids
}

// noticeTerminalYes releases the holds whose commands have started. No hook reports a yes in
// the terminal, and until the command's end YesMan would show it as waiting, and might reject it.
func (s *Source) noticeTerminalYes() {
	commands := s.shownCommands()
	if len(commands) == 0 {
		return
	}
	running, err := gopsutil.Pids()
	if err != nil {
		return
	}
	for _, command := range commands {
		hasStarted, bystanders := command.look(running)
		s.mu.Lock()
		k := command.call
		k.bystanders = bystanders
		if hasStarted && k.stage == shown && slices.Contains(command.session.calls, k) {
			k.tell(Verdict{})
			k.enter(released)
			s.publish(command.session)
		}
		s.mu.Unlock()
	}
}

// isShown reports whether the agent asks about a prompt in its terminal too.
func (s *Source) isShown(p agent.Prompt) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, k := s.waiting(p)
	return k != nil && k.stage == shown
}

func (s *Source) shownCommands() (commands []shownCommand) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.sessions {
		for _, k := range c.calls {
			if k.stage == shown && k.Kind == agent.KindCommand && c.runner.id != 0 {
				commands = append(commands, shownCommand{c, k, c.runner, k.Text, k.since, k.bystanders})
			}
		}
	}
	return commands
}

// look seeks a new child of the agent with the command in its arguments. It asks about each
// other process only once, as a hold may last all night, and reads no stranger's arguments.
func (c shownCommand) look(running []int32) (hasStarted bool, bystanders pids) {
	bystanders = pids{}
	for _, pid := range running {
		if c.bystanders[pid] {
			bystanders[pid] = true
			continue
		}
		p := &gopsutil.Process{Pid: pid}
		if parent, _ := p.Ppid(); int(parent) != c.runner.id {
			bystanders[pid] = true
			continue
		}
		// A child stays a candidate, since it may not have started its shell yet.
		hasStarted = hasStarted || c.isRunBy(p)
	}
	return hasStarted, bystanders
}

// isRunBy goes by the time too, since an earlier run of the same command may be in the background.
func (c shownCommand) isRunBy(p *gopsutil.Process) bool {
	const clockSlack = 2 * time.Second // Linux gives the time of its boot in whole seconds.
	created, _ := p.CreateTime()
	if time.UnixMilli(created).Before(c.since.Add(-clockSlack)) {
		return false
	}
	arguments, _ := p.Cmdline()
	return strings.Contains(unquoted(arguments), unquoted(c.line))
}

// unquoted leaves what stays the same however a command is quoted for its shell.
func unquoted(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(`'"\`, r) {
			return -1
		}
		return r
	}, text)
}
