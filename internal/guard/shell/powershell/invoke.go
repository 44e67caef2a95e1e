package powershell

import (
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

func (sh *session) command(c *shell.Command, program value, args []argument) value {
	if b := program.unpacked().block; b != nil {
		return sh.invoke(b, args)
	}
	c.Program, c.Args = sh.withHome(program).joined(), flatten(args)
	written := strings.ToLower(c.Program.Text)
	if function := sh.functions[written]; function != nil {
		sh.functions[written] = nil // One pass through a recursive function shows what it does.
		defer func() { sh.functions[written] = function }()
		return sh.call(function, args, c.Stdin)
	}
	if _, own := sh.functions[written]; !own && sh.Function(shell.PowerShell, written) != nil {
		return value{words: sh.Function(shell.PowerShell, written)(c, sh.Scope)}
	}
	if written == "cd.." || written == `cd\` { // functions that every session has
		written, args = "cd", []argument{{value: text(written[len("cd"):]), hasValue: true}}
	}
	c.Name = resolve(written, c)
	if sh.Literal && meantForAnotherShell(written, c) {
		c.Status = shell.No
		c.Name = ""
		c.Args = nil
	}
	if known, ok := signatures()[c.Name]; ok || strings.Contains(c.Name, "-") {
		c.Params = known.bind(args)
	}
	switch c.Name {
	case "foreach-object":
		return sh.forEachObject(c, args)
	case "set-variable", "new-variable":
		sh.set(variableKey(shell.Join(c.Param("name"), "").Text), value{words: c.Param("value")})
	case "remove-item": // An object that is piped in gives its property Path.
		if paths, found := (value{words: c.Stdin}).element("path"); found {
			c.Stdin = paths.words
		}
	case "add-member":
		addMember(c)
	case "new-object":
		if made := newObject(c); made.table != nil {
			return made
		}
	case "powershell", "pwsh":
		handOver(args)
		return value{words: sh.Run(c)}
	case "test-path":
		return sh.testPath(c)
	case "get-command":
		sh.Run(c)
		if sh.InScript { // A script's fallback for a missing tool seldom runs.
			return value{words: c.Param("name")}
		}
		return value{words: shell.Roughly(c.Param("name"))}
	case "set-location", "push-location":
		stops := sh.StopOnError || strings.EqualFold(shell.Join(c.Param("erroraction"), "").Text, "stop")
		sh.Run(c)
		if c.Status == shell.No && stops {
			sh.throw()
		}
		return value{}
	}
	return value{words: append(sh.Run(c), sh.runBlocks(c, args)...)}
}

func (sh *session) testPath(c *shell.Command) value {
	sh.Run(c)
	kind := map[string]disk.Kind{"container": disk.Folder, "leaf": disk.File}[strings.ToLower(shell.Join(c.Param("pathtype"), "").Text)]
	if paths := c.Paths(); len(paths) == 1 && !shell.OnOtherDrive(paths[0].Text) && !shell.IsRegistryKey(paths[0].Text) {
		return boolean(sh.Exists(paths[0], shell.PowerShell, kind))
	}
	return boolean(shell.Unsure)
}

func (sh *session) forEachObject(c *shell.Command, args []argument) value {
	var out []word
	for _, a := range args {
		if a.value.block != nil {
			out = append(out, sh.each("$_", c.Stdin, a.value.block.returning).words...)
		} else if a.name == "" && len(args) == 1 {
			member := strings.ToLower(a.value.joined().Text)
			if member == "delete" {
				return sh.remove(value{words: c.Stdin}, false, c.Source)
			}
			return property(value{words: c.Stdin}, member)
		}
	}
	return value{words: out}
}

// runBlocks runs the script blocks that a command was given, as Invoke-Command and Start-Job do.
func (sh *session) runBlocks(c *shell.Command, args []argument) []word {
	var out []word
	for _, a := range args {
		switch {
		case a.value.block == nil:
		case wordlist.List("invoke-command start-job start-threadjob").Has(c.Name):
			out = append(out, sh.invoke(a.value.block, []argument{{value: value{words: c.Param("argumentlist")}, hasValue: true}}).words...)
		default:
			sh.each("$_", c.Stdin, a.value.block.returning)
		}
	}
	return out
}

// invoke runs a block with arguments.
func (sh *session) invoke(b *block, args []argument) value {
	if b.running { // One pass through a recursive block shows what it does.
		return value{}
	}
	b.ran = true
	b.running = true
	defer func() { b.running = false }()
	var valued, switches []string
	for _, p := range b.parameters {
		if p.isSwitch {
			switches = append(switches, p.name)
		} else {
			valued = append(valued, p.name)
		}
	}
	s := signature{switches: wordlist.List(strings.Join(switches, " ")), valued: wordlist.List(strings.Join(valued, " "))}
	s.positional = s.valued
	if !sh.Spend((len(s.valued) + len(s.switches)) * (len(args) + len(b.parameters))) {
		return value{}
	}
	bound, hidden := s.bind(args), map[string]value{"$args": sh.get("$args")}
	hidden["$psboundparameters"] = sh.get("$psboundparameters")
	given := map[string]value{}
	for _, p := range b.parameters {
		hidden["$"+p.name] = sh.get("$" + p.name)
		values, ok := bound[p.name]
		switch {
		case ok && p.isSwitch:
			sh.set("$"+p.name, text("true"))
		case ok:
			sh.set("$"+p.name, value{words: values}.unpacked())
		case p.piped && len(sh.piped) > 0:
			sh.set("$"+p.name, value{words: sh.piped})
		default:
			sh.set("$"+p.name, p.fallback(sh))
		}
		if ok {
			given[p.name] = sh.get("$" + p.name)
		}
	}
	sh.set("$psboundparameters", tableOf(given))
	sh.set("$args", value{words: flatten(args), list: true, null: len(args) == 0})
	out := b.body(sh)
	sh.Land(shell.Return)
	for key, v := range hidden {
		sh.set(key, v)
	}
	return out
}

// call runs a function on what is piped to it, which is also its $_.
func (sh *session) call(function *block, args []argument, in []word) value {
	sh.piped = in
	defer func() { sh.piped = nil }()
	if len(in) == 0 {
		return sh.invoke(function, args)
	}
	return sh.round("$_", value{words: in}, func(sh *session) value { return sh.invoke(function, args) })
}

// each runs body with the variable key set to one item after another.
func (sh *session) each(key string, items []word, body expr) value {
	if len(items) == 0 {
		items = shell.Words(machine.Some)
	}
	var out []word
	for _, item := range shell.Items(sh.Load(items)) {
		if sh.Jump == shell.NoJump && sh.Spend(len(item.Text)) {
			out = append(out, sh.round(key, value{words: []word{item}}, body).words...)
		}
	}
	return value{words: out}
}

func (sh *session) round(key string, item value, body expr) (out value) {
	outer := sh.get(key)
	sh.set(key, item)
	sh.Round(func() { out = body(sh) })
	sh.set(key, outer)
	return out
}
