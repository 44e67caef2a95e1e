package rules

import (
	"slices"
	"strconv"
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// Agent is the one that asks to run a command.
type Agent struct {
	Name        string // empty if it is not known
	PID         int
	UnseenInput bool // it can type into a running command without asking again
}

// endedBy reports whether a command that picks processes by these names takes the agent.
func (a Agent) endedBy(c *command, names []string, byPart bool) bool {
	if a.PID > 0 && kills(c) && (slices.Contains(names, strconv.Itoa(a.PID)) || c.Name == "kill" && c.HasArg(wordlist.List("-"+strconv.Itoa(a.PID)))) {
		return true
	}
	if a.Name == "" || a.Name == "antigravity" {
		return false
	}
	if kills(c) && !c.InScript && strings.Contains(c.Source, "$PPID") {
		return true
	}
	narrowed := c.Name == "taskkill" && c.HasArg("/im") && c.HasArg("/fi") || c.Name == "pkill" && c.HasArg("-p -g")
	return !narrowed && slices.ContainsFunc(names, func(name string) bool {
		// npm installs each of them with a launcher that runs in Node.
		return picks(name, a.Name, byPart) || wordlist.List("node nodejs").Has(strings.Trim(name, ".*"))
	})
}

// consoles are the programs, beside shells and interpreters, that run typed input when they are given nothing else to run.
const consoles wordlist.List = "irb pry ipython bpython lua r julia ghci iex deno psql pgcli mysql mariadb mycli mongo mongosh sqlcmd"

// OpensPrompt holds a shell or an interpreter that waits for input, if the agent could type into it unseen.
func (a Agent) OpensPrompt(c *command) string {
	if !a.UnseenInput || c.InScript || c.Rehearses() || len(c.Stdin) > 0 {
		return ""
	}
	given := slices.ContainsFunc(c.Args, func(w word) bool {
		return wordlist.List("-c* -e* -f* -Q -i --command* --execute* --eval* --file* *.*").Matches(w.Text) && !strings.Contains(w.Text, "://")
	})
	console := consoles.Has(c.Name) && !given && (c.Name != "deno" || len(c.Args) == 0) ||
		wordlist.List("sqlite3 duckdb").Has(c.Name) && len(shell.Parse(c.Args, "").Operands) < 2 ||
		c.Name == "redis-cli" && len(shell.Parse(c.Args, "-h -p -n -a -u").Operands) == 0 && !c.HasArg("--scan")
	informs := c.HasArg("--version -version -l --list --status --shutdown") || c.Name != "bash" && c.HasArg("-v") && len(c.Args) == 1 ||
		c.Name == "ssh" && shell.Parse(c.Args, "").Has("-N -G")
	login := c.Prompts && c.HasArg("-l") && c.Name != "wsl"
	return reasonIf(login || (c.Prompts || console) && !informs, "waits for input, and what is typed there would run unchecked; give it the commands to run", c)
}
