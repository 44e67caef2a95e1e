package rules

import (
	"slices"
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

const ownVerbs = "pause|resume|toggle|quit|accept|reject|open|install|uninstall|undo|restore|stop|continue|answer|dismiss|hook"

// ownPhrases are YesMan's commands that change something, after the words that start it.
func ownPhrases(start string) []string {
	phrases := []string{ownVerbs, "autostart on|off", "config edit|set", "away on|off", "checkpoints --forget*", "allowed --remove*", "connect *", "connect --all|--remove"}
	for i, phrase := range phrases {
		phrases[i] = start + phrase
	}
	return phrases
}

var ownCommands = newPhrases(func() rows {
	return rows{
		"yesman yesmanw": ownPhrases(""),
		"go":             ownPhrases("run */yesman "),
		"systemctl":      {"stop|disable|kill|restart|mask yesman*"},
		"launchctl":      {"unload|bootout|remove|stop|disable|kill ... *yesman*"},
		"osascript":      {"*quit*yesman*|*yesman*quit*"},
		"gemini":         {"extensions|extension uninstall|disable ... yesman", "hooks disable*"},
		"claude":         {"... *disableallhooks*", "--settings=*disableallhooks*"},
		"codex":          {"features disable *hooks", "... *hooks --disable", "... features.*hooks=false"},
		"opencode":       {"--pure"},
		"reg":            {`delete|add *\run ... yesman`},

		"remove-itemproperty set-itemproperty": {`*\run ... yesman`},
	}
})

// Self holds what changes YesMan's own state, settings or history, answers its prompts, or switches its hook off. The line is the whole request.
func Self(c *command, line string) string {
	switch {
	case ownCommands.match(c):
		return about("controls YesMan, which only you may do", c)
	case kills(c) && slices.ContainsFunc(slices.Concat(c.Args, c.Stdin), namesYesMan):
		return "ends YesMan"
	case wordlist.List("curl nc ncat socat").Has(c.Name) && slices.ContainsFunc(c.Args, func(w word) bool { return isOwnSocket(w, c) }):
		return "talks to YesMan's control socket"
	}
	return firstReason(c, func(each change) string {
		loginEntry := wordlist.List("*/autostart/yesman.desktop */launchagents/*yesman*").Matches(strings.ToLower(each.Path.Key()))
		// A delete of home takes YesMan's files too, but has a graver reason to give.
		if each.Path.Own() || loginEntry && each.Path.Outside() {
			return ChangesOwn + each.Path.Text
		}
		if at := slices.IndexFunc(each.Found, machine.Found.Own); at >= 0 {
			return ChangesOwn + each.Found[at].Text
		}
		return SwitchesHooksOff(each.Path, line)
	})
}

// ChangesOwn starts the reason for a change to a path that is YesMan's.
const ChangesOwn = "changes YesMan's own files or its hook: "

// hookSwitches are the agents' settings files, each with the settings in it that keep hooks from running, written without blanks and quotes.
var hookSwitches = []struct{ files, settings wordlist.List }{
	{"*/.claude/settings*.json */managed-settings.json", "*disableallhooks:true* *disableallhooks=true* *disableallhooks]=true* *allowmanagedhooksonly:true*"},
	{"*/.codex/config.toml", "*hooks=false* *hooks.state*"},
	{"*/.gemini/settings.json", "*hooks*enabled:false* *hooks*enabled=false* *disabled*yesman*"},
}

// SwitchesHooksOff holds the writing of text to the file at path, if that keeps an agent from calling its hooks.
func SwitchesHooksOff(path machine.Path, text string) string {
	for _, each := range hookSwitches {
		if !each.files.Matches(strings.ToLower(path.Key())) {
			continue
		}
		bare := strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'\\$`", r) }), "")
		if each.settings.Matches(bare) {
			return "switches off the hook by which YesMan guards the agent: " + path.Text
		}
	}
	return ""
}

func isOwnSocket(w word, c *command) bool {
	return strings.HasSuffix(w.Text, ".sock") && c.Path(strings.TrimPrefix(w.Text, "UNIX-CONNECT:")).Own()
}

// namesYesMan reports whether a process name, a pattern or a filter picks YesMan.
func namesYesMan(w word) bool {
	for field := range strings.FieldsFuncSeq(w.Text, func(r rune) bool { return strings.ContainsRune(" \t'\"=", r) }) {
		if name := shell.ProgramName(strings.Trim(field, "*%^$")); name == "yesman" || name == "yesmanw" {
			return true
		}
	}
	return false
}
