package follow

import (
	"encoding/base64"
	"encoding/binary"
	"strings"
	"unicode/utf16"

	"yesman/internal/guard/simple"
	"yesman/internal/guard/words"
)

func shellModels() map[words.List]model {
	return map[words.List]model{
		"sh bash zsh dash ash ksh fish":          step.posixShell,
		"powershell pwsh":                        step.powerShell,
		"cmd":                                    step.cmdShell,
		"eval":                                   func(s step) []word { return s.script(simple.Posix, simple.Join(s.Args, " "), s.scope) },
		"source .":                               step.source,
		"trap":                                   step.trap,
		"watch":                                  step.watch,
		"invoke-expression":                      step.invokeExpression,
		"deno":                                   step.deno,
		"python py node tsx perl ruby php":       step.interpreter,
		"msiexec mshta regsvr32 wscript cscript": step.installer,
		"invoke-item":                            step.invokeItem,
		"import-module":                          step.installer,
		"cd chdir pushd set-location push-location": step.changeDirectory,
		"popd pop-location":                         func(s step) []word { s.scope.PopDir(); return nil },
		"a: b: c: d: e: f: g: h: i: j: k: l: m: n: o: p: q: r: s: t: u: v: w: x: y: z:": step.changeDrive,
	}
}

// shellOnInput follows a shell that takes its script from standard input.
func (s step) shellOnInput(syntax simple.Syntax, scope *simple.Scope) []word {
	scope.Stdin = nil
	return s.script(syntax, simple.Join(s.Stdin, "\n"), scope)
}

func (s step) posixShell() []word {
	o := simple.ParseLeading(s.Args, "-o -O --rcfile --init-file")
	scope := s.subshell()
	switch {
	case o.Has("-n --version"):
		return nil
	case o.Has("-c") && len(o.Operands) > 0:
		scope.Set("0", o.After(1)[:min(len(o.After(1)), 1)])
		scope.Set("@", o.After(2))
		return s.script(simple.Posix, o.Operands[0], scope)
	case o.Has("-s") || len(o.Operands) == 0 || o.Operand(0) == "-":
		scope.Set("@", o.Operands)
		return s.shellOnInput(simple.Posix, scope)
	}
	scope.Set("@", o.After(1))
	return s.runFile(o.Operands[0], scope, simple.Posix)
}

func (s step) source() []word {
	if len(s.Args) == 0 {
		return nil
	}
	return s.runFile(s.Args[0], s.scope, simple.Posix)
}

// trap reads its action now. A variable that is set later has a value by the time it runs.
func (s step) trap() []word {
	if len(s.Args) < 2 {
		return nil
	}
	scope := s.subshell()
	for _, reference := range strings.Split(s.Args[0].Text, "$")[1:] {
		if name := strings.FieldsFunc(reference, func(r rune) bool { return strings.ContainsRune(`{}"/ ;`, r) }); len(name) > 0 && scope.Spend(0) {
			scope.Tested(name[0], false)
		}
	}
	s.script(simple.Posix, s.Args[0], scope)
	return nil
}

func (s step) watch() []word {
	return s.script(simple.Posix, simple.Join(simple.ParseLeading(s.Args, "-n --interval").Operands, " "), s.subshell())
}

func (s step) invokeExpression() []word {
	code := s.Stdin
	if s.Switch("command") {
		code = s.Param("command")
	}
	return s.script(simple.PowerShell, simple.Join(code, "\n"), s.scope)
}

func (s step) powerShell() []word {
	scope := s.subshell()
	for args := s.Args; len(args) > 0; args = args[1:] {
		flag := strings.ToLower(strings.TrimLeft(args[0].Text, "-/"))
		abbreviates := func(name string) bool { return flag != "" && strings.HasPrefix(name, flag) }
		switch {
		case len(flag) == len(args[0].Text):
			return s.powerShellCommand(args, scope)
		case abbreviates("command"):
			return s.powerShellCommand(args[1:], scope)
		case len(args) == 1:
		case abbreviates("file") && args[1].Text != "-":
			return s.runFile(args[1], scope, simple.PowerShell)
		case abbreviates("encodedcommand") || flag == "ec":
			return s.script(simple.PowerShell, args[1].As(decodeCommand(args[1].Text)), scope)
		case abbreviates("workingdirectory") && flag != "w" || flag == "wd":
			scope.Chdir(s.Path(args[1].Text).Text)
			args = args[1:]
		case words.List("ex* ep w wi* v ve* inp* o ou* conf*").Matches(flag):
			args = args[1:]
		}
	}
	return s.shellOnInput(simple.PowerShell, scope)
}

func (s step) powerShellCommand(args []word, scope *simple.Scope) []word {
	code := simple.Join(args, " ")
	if code.Text == "-" {
		return s.shellOnInput(simple.PowerShell, scope)
	}
	if strings.HasPrefix(code.Text, "{") {
		code.Text = "& " + code.Text
	}
	return s.script(simple.PowerShell, code, scope)
}

// decodeCommand undoes the Base64 of UTF-16 that -EncodedCommand takes.
func decodeCommand(encoded string) string {
	raw, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	if err != nil {
		return ""
	}
	units := make([]uint16, len(raw)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(raw[2*i:])
	}
	return string(utf16.Decode(units))
}

func (s step) cmdShell() []word {
	line := s.CommandLine()
	for {
		line = strings.TrimLeft(line, " \t")
		flag := strings.TrimLeft(line, "/")
		if flag == line || flag == "" {
			return s.shellOnInput(simple.Batch, s.subshell())
		}
		if strings.ContainsAny(flag[:1], "cCkKrR") {
			code := simple.Unknown(s.Args)[0].As(withoutOuterQuotes(strings.TrimSpace(flag[1:])))
			return s.script(simple.Batch, code, s.subshell())
		}
		line = strings.TrimLeftFunc(flag, func(r rune) bool { return r != ' ' && r != '/' })
	}
}

// withoutOuterQuotes drops the first and the last quote, as cmd /c does unless
// the only two enclose the path of a program.
func withoutOuterQuotes(line string) string {
	inner, quoted := strings.CutPrefix(line, `"`)
	if !quoted {
		return line
	}
	last := strings.LastIndexByte(inner, '"')
	switch {
	case last < 0:
		return inner
	case strings.Count(inner, `"`) == 1 && words.List(`?:\*.exe ?:\*.cmd ?:\*.bat`).Matches("?"+strings.ToLower(inner[min(1, last):last])):
		return line
	}
	return inner[:last] + inner[last+1:]
}

// installer follows the Windows programs that run a file or a URL.
func (s step) installer() []word {
	for _, arg := range s.Args {
		s.Code = append(s.Code, s.written(arg)...)
		if isURL(strings.TrimPrefix(arg.Text, "/i:")) {
			s.Code = append(s.Code, downloaded()...)
		}
	}
	return nil
}

func (s step) changeDirectory() []word {
	targets := simple.Parse(s.Args, "").Operands
	if s.Params != nil {
		targets = s.Paths()
	}
	if strings.HasPrefix(s.Name, "push") {
		s.scope.PushDir()
	}
	switch {
	case len(targets) == 0 && s.Syntax == simple.Posix:
		targets = s.scope.Get("HOME")
	case len(targets) > 0 && targets[0].Text == "-":
		targets = s.scope.Get("OLDPWD")
	}
	if len(targets) > 0 && targets[0].Text != "" {
		// Of the folders that a wildcard stands for, the shell is in one.
		s.scope.Chdir(s.Path(simple.Narrow(targets[:1])[0].Text).Text)
	}
	return nil
}

// changeDrive goes to the folder that was last used on a drive, or else to its root.
func (s step) changeDrive() []word {
	for _, dir := range []string{s.Dir, s.scope.Get("OLDPWD")[0].Text, s.Site.Cwd, s.Name + `\`} {
		if strings.HasPrefix(strings.ToLower(dir), s.Name) {
			s.scope.Chdir(s.Path(dir).Text)
			break
		}
	}
	return nil
}

func (s step) tmux() []word {
	o := simple.Parse(s.Args, "-s -t -n -c")
	if !words.List("new new-session new-window split-window send-keys").Has(o.Operand(0)) {
		return simple.Unknown()
	}
	return s.script(simple.Posix, simple.Join(o.After(1), " "), s.subshell())
}

func (s step) concurrently() []word {
	for _, line := range simple.Parse(s.Args, "-n --names -c --prefix-colors -p").Operands {
		s.script(simple.Posix, line, s.subshell())
	}
	return simple.Unknown()
}

func (s step) runas() []word {
	return s.script(simple.Batch, simple.Join(simple.ParseSlashed(s.Args).Operands, " "), s.subshell())
}
