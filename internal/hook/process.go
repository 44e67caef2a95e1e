package hook

import (
	"runtime"
	"slices"
	"strings"

	gopsutil "github.com/shirou/gopsutil/v3/process"
)

// process is a running program. The zero value is one that is unknown.
type process struct {
	id      int
	started int64 // tells it from a later one with the same id; zero if unknown
}

// agentProcess returns the process that started a hook, or the one above if that is only the agent's shell.
func agentProcess(caller int) process {
	const maxShells = 3
	shells := []string{"sh", "bash", "dash", "zsh", "fish", "ksh", "cmd", "powershell", "pwsh"}
	p := &gopsutil.Process{Pid: int32(caller)}
	for range maxShells + 1 {
		name, err := p.Name()
		if err != nil || p.Pid <= 0 {
			break
		}
		if !slices.Contains(shells, strings.TrimSuffix(strings.ToLower(name), ".exe")) {
			started, _ := p.CreateTime()
			return process{int(p.Pid), started}
		}
		parent, _ := p.Ppid()
		p = &gopsutil.Process{Pid: parent}
	}
	return process{}
}

// isAlive is true in doubt, as a death is told to the person.
func (p process) isAlive() bool {
	if exists, err := gopsutil.PidExists(int32(p.id)); err == nil && !exists {
		return false
	}
	running := &gopsutil.Process{Pid: int32(p.id)}
	if runtime.GOOS == "linux" {
		// There the time of a start moves with the clock, and on macOS a status costs a run of ps.
		status, _ := running.Status()
		return !slices.Contains(status, gopsutil.Zombie)
	}
	started, err := running.CreateTime()
	return err != nil || p.started == 0 || started == p.started
}
