package hook

import (
	"slices"

	"yesman/internal/agent"
	"yesman/internal/hook/jsonc"
)

// Finding is something that keeps a hook from doing all its work.
type Finding struct {
	Text     string
	Silences bool // the hook does not run at all
}

// Check finds what it can that is wrong with a connected agent's hook, in a workspace.
func (s Setup) Check(name agent.Name, workspace string) []Finding {
	d, err := dialectOf(name)
	if err != nil {
		return []Finding{{Text: err.Error()}}
	}
	found, err := d.registration(s).inspect()
	reconnect := " Run 'yesman connect " + string(name) + "'."
	switch {
	case err != nil:
		return []Finding{{Text: err.Error()}}
	case found.program == "":
		return nil
	case !canStart(found.program):
		return []Finding{{Silences: true, Text: "its hook starts " + found.program + ", which is gone." + reconnect}}
	}
	findings := d.check(s, workspace)
	if found.program != s.Program && s.Program != "" {
		return append(findings, Finding{Text: "its hook starts another copy of YesMan, " + found.program + "." + reconnect})
	}
	if !found.current && s.Program != "" {
		return append(findings, Finding{Text: "its hook's entries are not those of this version." + reconnect})
	}
	return findings
}

// Guards reports whether an agent that starts in a workspace would call the hook, as far as can be told.
func (s Setup) Guards(name agent.Name, workspace string) bool {
	return s.IsConnected(name) && !slices.ContainsFunc(s.Check(name, workspace), func(f Finding) bool { return f.Silences })
}

// checkStandardJSON is for an agent that skips all of a file which is not standard JSON.
func checkStandardJSON(name agent.Name, path string, takesMark bool) []Finding {
	var remedy string
	switch file, err := jsonc.Open(path); {
	case err != nil:
		return nil // Check has reported that.
	case !file.IsStandard():
		remedy = "comments or trailing commas. Take them out."
	case file.HasMark() && !takesMark:
		remedy = "a byte-order mark. Save it as UTF-8 without one."
	default:
		return nil
	}
	return []Finding{{Silences: true, Text: name.Title() + " skips all of " + path + ", the hook included, because it has " + remedy}}
}

func askRuleFinding(name agent.Name, file string) Finding {
	return Finding{Text: file + " singles commands out for asking. " + name.Title() + " does not say why it asks, so YesMan leaves all its prompts to you."}
}
