package policy

import (
	"slices"
	"strings"

	"yesman/internal/agent"
	"yesman/internal/config"
	"yesman/internal/guard"
	"yesman/internal/platform/paths"
)

// checkClass holds a prompt that is not a command, unless [accept] switches its class on.
func checkClass(p agent.Prompt, paths []string, accept config.Accept, where guard.Place) guard.Verdict {
	off := func(what, key string) guard.Verdict {
		return hold(RuleNotACommand, what+" wait for you unless accept."+key+" is on.")
	}
	check := guard.CheckRead
	switch p.Kind {
	case agent.KindCommand:
		return guard.Verdict{}
	case agent.KindFileRead:
		if !accept.FileReads || len(paths) == 0 {
			return off("File reads", "file_reads")
		}
	case agent.KindFileEdit:
		if check = guard.CheckEdit; !accept.FileEdits || len(paths) == 0 {
			return off("File edits", "file_edits")
		}
	case agent.KindURL:
		if !accept.URLs && (len(p.URLs) == 0 || slices.ContainsFunc(p.URLs, func(url string) bool { return !accept.AllowsURL(url) })) {
			return hold(RuleNotACommand, "URLs wait for you unless accept.urls is on or accept.url_hosts lists the host.")
		}
		paths = filesAmong(p.URLs)
	case agent.KindBrowser:
		if !accept.Browser {
			return off("Browser actions", "browser")
		}
		paths = filesAmong(strings.Fields(p.Text))
	case agent.KindMCP:
		if !accept.MCP {
			return off("MCP tools", "mcp")
		}
	default:
		return hold(RuleNotACommand, "YesMan cannot tell what this prompt would allow.")
	}
	for _, path := range paths {
		if verdict := check(path, where); verdict.Hold {
			return verdict
		}
	}
	return guard.Verdict{}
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
