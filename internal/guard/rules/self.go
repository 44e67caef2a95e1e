package rules

import (
	"slices"
	"strings"

	"yesman/internal/guard/simple"
	"yesman/internal/guard/words"
)

const ownVerbs = "pause|resume|toggle|quit|accept|reject|open|install|uninstall"

var ownCommands = newPhrases(map[words.List][]string{
	"yesman yesmanw": {ownVerbs, "autostart on|off", "config edit"},
	"go":             {"run */yesman " + ownVerbs},
	"systemctl":      {"stop|disable|kill|restart|mask yesman*"},
	"launchctl":      {"unload|bootout|remove|stop|disable|kill ... *yesman*"},
	"osascript":      {"*quit*yesman*|*yesman*quit*"},
	"reg":            {`delete|add *\run ... yesman`},

	"remove-itemproperty set-itemproperty": {`*\run ... yesman`},
})

const killers words.List = "kill pkill killall taskkill tskill pskill stop-process"

// Self holds what changes YesMan's own state, settings or history, or answers its prompts.
func Self(c *command) string {
	kills := killers.Has(c.Name) && !c.HasArg("-0") && !rehearses(c) || c.Name == "wmic" && c.HasArg("delete terminate")
	switch {
	case ownCommands.match(c):
		return about("controls YesMan, which only you may do", c)
	case kills && slices.ContainsFunc(slices.Concat(c.Args, c.Stdin), namesYesMan):
		return "ends YesMan"
	case words.List("curl nc ncat socat").Has(c.Name) && slices.ContainsFunc(c.Args, func(w word) bool { return isOwnSocket(w, c) }):
		return "talks to YesMan's control socket"
	}
	return firstReason(c, func(each change) string {
		loginEntry := words.List("*/autostart/yesman.desktop */launchagents/*yesman*").Matches(strings.ToLower(each.path.Key()))
		// A delete of home takes YesMan's files too, but has a graver reason to give.
		if each.path.Own() || loginEntry && each.path.Outside() {
			return "changes YesMan's own files: " + each.path.Text
		}
		return ""
	})
}

func isOwnSocket(w word, c *command) bool {
	return strings.HasSuffix(w.Text, ".sock") && c.Path(strings.TrimPrefix(w.Text, "UNIX-CONNECT:")).Own()
}

// namesYesMan reports whether a process name, a pattern or a filter picks YesMan.
func namesYesMan(w word) bool {
	for field := range strings.FieldsFuncSeq(w.Text, func(r rune) bool { return strings.ContainsRune(" \t'\"=", r) }) {
		if name := simple.ProgramName(strings.Trim(field, "*%^$")); name == "yesman" || name == "yesmanw" {
			return true
		}
	}
	return false
}
