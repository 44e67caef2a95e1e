package rules

import (
	"slices"
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// WipeSettings holds the loss of the crontab or of all scheduled tasks, or of the PATH that Windows keeps for the user or the machine.
func WipeSettings(c *command) string {
	if c.Name == "crontab" {
		return wipedCrontab(c)
	}
	if deletesEveryTask(c) {
		return "deletes every scheduled task"
	}
	value, sets := savedPath(c)
	if !sets || strings.Contains(value.Text, machine.Some) || c.Rehearses() {
		return ""
	}
	return "replaces the saved PATH without its old value, so installed programs are no longer found"
}

func wipedCrontab(c *command) string {
	o := shell.Parse(c.Args, "-u")
	switch {
	case o.Has("-r"):
		return "deletes every scheduled job in the crontab"
	case o.Has("-l -e -T -V -h --help") || c.Informed || len(o.Operands) == 0 && len(c.Stdin) == 0:
		return ""
	}
	return "replaces the whole crontab without reading it first"
}

func deletesEveryTask(c *command) bool {
	switch c.Name {
	case "schtasks":
		return c.HasArg("/delete //delete") && c.HasArg(`* \*`)
	case "unregister-scheduledtask":
		isAll := func(w word) bool { return w.Text == "*" }
		return !c.Rehearses() && !c.Switch("taskpath") && slices.ContainsFunc(slices.Concat(c.Param("taskname", "inputobject"), c.Stdin), isAll)
	}
	return false
}

// savedPath returns the value that c stores as PATH, if it stores one.
func savedPath(c *command) (value word, sets bool) {
	isPath := func(w word) bool { return strings.EqualFold(w.Text, "path") }
	inEnvironment := func(list []word) bool {
		return slices.ContainsFunc(list, func(w word) bool {
			return wordlist.Match(`hk*\environment*`, strings.ToLower(strings.TrimPrefix(w.Text, "Registry::")))
		})
	}
	switch c.Name {
	case "setx":
		args := slices.DeleteFunc(slices.Clone(c.Args), func(w word) bool { return wordlist.List("/m -m //m").Has(strings.ToLower(w.Text)) })
		return shell.Join(args[min(1, len(args)):], " "), len(args) > 1 && isPath(args[0])
	case "reg":
		if at := slices.IndexFunc(c.Args, isPath); at > 0 && c.HasArg("add delete") && inEnvironment(c.Args) {
			return shell.Join(c.Args[at:], " "), true
		}
	case "set-itemproperty", "new-itemproperty", "remove-itemproperty":
		return shell.Join(c.Param("value"), ";"), slices.ContainsFunc(c.Param("name"), isPath) && inEnvironment(c.Paths())
	}
	return word{}, false
}
