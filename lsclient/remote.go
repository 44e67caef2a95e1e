package lsclient

import (
	"context"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v3/process"

	"yesman/internal/platform/lazy"
)

// Remote is how a window of Antigravity's reaches another system. Its server runs
// on that system, where this YesMan cannot see it.
type Remote string

// The kinds of remote window.
const (
	WSL Remote = "WSL"
	SSH Remote = "SSH"
)

// Advice says what the person can do about such a window.
func (r Remote) Advice() string {
	where := "inside WSL"
	if r == SSH {
		where = "on the SSH host"
	}
	return "Antigravity has a window open over " + string(r) + ", which this YesMan cannot serve. Install YesMan " +
		where + " and run 'yesman run --headless' there, unless you have."
}

// remoteOf says whether the process of this name carries a remote window, and is
// "" otherwise. For any name but wsl and ssh it costs nothing.
func remoteOf(ctx context.Context, p *process.Process, name string) Remote {
	remote := remoteCarriedBy(name)
	if remote == "" || !isOwnProcess(ctx, p) {
		return ""
	}
	// The arguments are read only of what Antigravity has started, at most through one shell.
	ancestor := p
	for _, direct := range []bool{true, false} {
		parent, err := ancestor.PpidWithContext(ctx)
		if err != nil {
			break
		}
		ancestor = &process.Process{Pid: parent}
		if name, _ := ancestor.NameWithContext(ctx); appName().MatchString(name) {
			if remote.isCarriedBy(readLaunch(ctx, p).Args, direct) {
				return remote
			}
			break
		}
	}
	return ""
}

func remoteCarriedBy(program string) Remote {
	switch strings.TrimSuffix(strings.ToLower(program), ".exe") {
	case "wsl":
		return WSL
	case "ssh":
		return SSH
	}
	return ""
}

// remoteServerFolder is where Antigravity installs its server on the far side.
var remoteServerFolder = lazy.Regexp(`\.antigravity[\w-]*-server\b`)

// isCarriedBy tells a window's connection from a command in Antigravity's terminal.
// For WSL the argument is the script that starts the server. For SSH it is a tunnel
// (-D), with no terminal (-T), which matters if a shell stands in between.
func (r Remote) isCarriedBy(args []string, direct bool) bool {
	if r == WSL {
		return slices.ContainsFunc(args, remoteServerFolder().MatchString)
	}
	return slices.Contains(args, "-D") && (direct || slices.Contains(args, "-T"))
}
