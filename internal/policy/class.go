package policy

import (
	"cmp"
	"slices"
	"strings"

	"yesman/internal/agent"
	"yesman/internal/config"
	"yesman/internal/guard"
	"yesman/internal/platform/paths"
)

// checkClass holds a prompt that is not a command, unless [accept] switches its class on.
// Its files are judged first, so that the reason names a danger where there is one.
func checkClass(p agent.Prompt, files []string, settings config.Workspace, dirs guard.Dirs) guard.Verdict {
	return cmp.Or(checkFiles(p, files, settings.Guard, dirs), checkSwitch(p, len(files) > 0, settings.Accept))
}

func checkFiles(p agent.Prompt, files []string, settings config.Guard, dirs guard.Dirs) guard.Verdict {
	check := guard.CheckRead
	switch p.Kind {
	case agent.KindCommand:
		return guard.Verdict{}
	case agent.KindFileEdit:
		if verdict := checkSelf(p, files, dirs); verdict.Hold && applies(settings, guard.Self) {
			return verdict
		}
		check = guard.CheckEdit
	case agent.KindURL:
		files = filesAmong(p.URLs)
	case agent.KindBrowser:
		files = filesAmong(strings.Fields(p.Text))
	default:
	}
	for _, path := range files {
		if verdict := check(path, dirs); verdict.Hold {
			return verdict
		}
	}
	return guard.Verdict{}
}

func checkSelf(p agent.Prompt, files []string, dirs guard.Dirs) guard.Verdict {
	var added []string
	for _, line := range p.Diff {
		if line.Change == agent.Added {
			added = append(added, line.Text)
		}
	}
	text := cmp.Or(p.NewText, strings.Join(added, "\n"))
	for _, path := range files {
		if verdict := guard.CheckSelf(path, text, dirs); verdict.Hold {
			return verdict
		}
	}
	return guard.Verdict{}
}

func checkSwitch(p agent.Prompt, namesFiles bool, accept config.Accept) guard.Verdict {
	unless := func(on bool, what, key string) guard.Verdict {
		if on {
			return guard.Verdict{}
		}
		return hold(RuleNotACommand, what+" wait for you unless accept."+key+" is on.")
	}
	switch p.Kind {
	case agent.KindCommand:
		return guard.Verdict{}
	case agent.KindFileRead:
		return unless(accept.FileReads && namesFiles, "File reads", "file_reads")
	case agent.KindFileEdit:
		return unless(accept.FileEdits && namesFiles, "File edits", "file_edits")
	case agent.KindURL:
		if accept.URLs || len(p.URLs) > 0 && !slices.ContainsFunc(p.URLs, func(url string) bool { return !accept.AllowsURL(url) }) {
			return guard.Verdict{}
		}
		return hold(RuleNotACommand, "URLs wait for you unless accept.urls is on or accept.url_hosts lists the host.")
	case agent.KindBrowser:
		return unless(accept.Browser, "Browser actions", "browser")
	case agent.KindMCP:
		return unless(accept.MCP, "MCP tools", "mcp")
	default:
		return hold(RuleNotACommand, "YesMan cannot tell what this prompt would allow.")
	}
}

// filesAmong returns the paths of the file URLs, which read a file by another name.
func filesAmong(urls []string) (list []string) {
	for _, url := range urls {
		if scheme, rest, _ := strings.Cut(url, "://"); strings.EqualFold(scheme, "file") {
			list = append(list, paths.FromURI("file://"+rest))
		}
	}
	return list
}
