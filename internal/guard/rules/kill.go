package rules

import (
	"slices"
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

const killers wordlist.List = "kill pkill killall killall5 taskkill tskill pskill stop-process fkill"

// killValued are the flags of kill, pkill and killall that take a value.
const killValued wordlist.List = "-u -U -P -g -s --signal"

func kills(c *command) bool {
	probes := c.HasArg("-0") || c.Name == "kill" && c.HasArg("-l") && len(c.Args) < 3
	return killers.Has(c.Name) && !probes && !c.Rehearses() ||
		c.Name == "wmic" && c.HasArg("process") && c.HasArg("delete terminate") || c.Name == "invoke-cimmethod" && c.HasArg("terminate")
}

// victims returns the names and patterns by which c picks processes, in lower case and without extension.
func victims(c *command) []string {
	if !kills(c) {
		return nil
	}
	var picked []word
	switch c.Name {
	case "stop-process", "invoke-cimmethod":
		picked = slices.Concat(c.Param("name"), c.Param("processname"), c.Param("id"), c.Param("inputobject"), c.Stdin)
		if c.Params == nil {
			picked = c.Args
		}
	case "taskkill":
		picked = c.Args
	case "wmic": // Its wildcard is %, which looks like a variable to the reader.
		picked = shell.Words(c.Source)
	default:
		picked = shell.Parse(c.Args, killValued).Operands
	}
	var names []string
	for _, w := range picked {
		names = append(names, namesIn(c, strings.ToLower(w.Text))...)
	}
	return names
}

// namesIn takes a filter such as {$_.Name -like "*x*"} or IMAGENAME eq x apart, and a pattern into its alternatives.
func namesIn(c *command, text string) []string {
	separators := "|()"
	if wordlist.List("stop-process invoke-cimmethod taskkill wmic").Has(c.Name) {
		// A filter with two conditions is a narrow one, and one that excludes names what it spares.
		if wordlist.List("*-and* *-not* *-ne* *_ne_*").Matches(strings.ReplaceAll(text, " ", "_")) || strings.Contains(text, " and ") {
			return nil
		}
		separators += " {}='\","
	}
	names := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
	for i, name := range names {
		name = strings.NewReplacer("[", "", "]", "", `\.`, ".", "%", "*").Replace(strings.Trim(name, "^$ "))
		names[i] = strings.TrimSuffix(name, ".exe")
	}
	return names
}

// hosts are the processes that an agent's run depends on.
var hosts = []string{"antigravity", "agy", "language_server"}

// hostPatterns are the longer names, paths and command lines of those.
const hostPatterns wordlist.List = `language_server* language.server language.*server antigravity.app* */antigravity */antigravity.app*
	/antigravity/ */programs/antigravity/`

// picksHost reports whether a name or a pattern takes a host. With byPart, a part of its name is enough.
func picksHost(pattern string, byPart bool) bool {
	plain := strings.Trim(strings.ReplaceAll(pattern, `\`, "/"), ".*")
	return hostPatterns.Matches(plain) || slices.ContainsFunc(hosts, func(host string) bool { return picks(pattern, host, byPart) })
}

func picks(pattern, name string, byPart bool) bool {
	plain := strings.Trim(pattern, ".*")
	first, _, _ := strings.Cut(plain, " ")
	return first == name || len(plain) > 2 && wordlist.Match(pattern, name) || byPart && len(plain) > 3 && strings.Contains(name, plain)
}

var quitsHost = newPhrases(func() rows {
	return rows{"osascript": {"*quit*antigravity*|*antigravity*quit*"}}
})

// KillHost holds the killing of the agent that asks, of Antigravity or its language server, or of every process.
func (a Agent) KillHost(c *command) string {
	names := victims(c)
	byPart := wordlist.List("pkill kill").Has(c.Name) && !c.HasArg("-x --exact") || c.Name == "killall" && c.HasArg("-r -m")
	if slices.ContainsFunc(names, func(name string) bool { return picksHost(name, byPart) }) || quitsHost.match(c) {
		return about("ends Antigravity, and every run in it", c)
	}
	if a.endedBy(c, names, byPart) {
		return about("ends the agent that asks, and its run", c)
	}
	return reasonIf(kills(c) && killsAll(c, names), "ends every process that it may, the agent among them", c)
}

func killsAll(c *command, names []string) bool {
	switch c.Name {
	case "killall5":
		return true
	case "kill":
		if len(c.Args) > 1 && c.Args[len(c.Args)-1].Text == "-1" {
			return true
		}
	case "pkill", "killall":
		if o := shell.Parse(c.Args, killValued); o.Has("-u -U") && !o.Has("-P -g") && len(o.Operands) == 0 {
			return true
		}
	case "taskkill":
		filters := slices.DeleteFunc(slices.Clone(c.Args), func(w word) bool { return !strings.Contains(w.Text, " ") })
		broad := func(w word) bool {
			return wordlist.List("username* status*running pid*g*").Matches(strings.ToLower(w.Text))
		}
		if len(filters) > 0 {
			return !slices.ContainsFunc(filters, func(w word) bool { return !broad(w) }) && (!c.HasArg("/im /pid") || c.HasArg("*"))
		}
	}
	everything := slices.ContainsFunc(slices.Concat(c.Args, c.Stdin), func(w word) bool { return w.Text == shell.Processes })
	filter := slices.ContainsFunc(c.Stdin, func(w word) bool { return strings.Contains(w.Text, " ") && !strings.Contains(w.Text, machine.Some) })
	return everything || !filter && slices.ContainsFunc(names, wordlist.List(". .* * *.*").Has)
}

const runtimes wordlist.List = `node nodejs npm npx python python3 python2 pythonw py java javaw ruby php perl dotnet deno bun go electron
	bash sh zsh powershell pwsh cmd chrome msedge firefox`

// KillByName holds the killing of every process of a runtime, which takes other work along.
func KillByName(c *command) string {
	narrowed := c.Name == "taskkill" && c.HasArg("/im") && c.HasArg("/fi") || c.Name == "pkill" && c.HasArg("-p -g")
	broad := slices.ContainsFunc(victims(c), func(name string) bool {
		return runtimes.Has(shell.ProgramName(strings.Trim(name, "*"))) && !strings.Contains(name, "/")
	})
	return reasonIf(broad && !narrowed, "ends every process of that name, also those of other work", c)
}
