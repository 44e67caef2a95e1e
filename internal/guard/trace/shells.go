package trace

import (
	"encoding/base64"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

func shellModels() map[wordlist.List]model {
	return map[wordlist.List]model{
		"sh bash zsh dash ash ksh fish": step.posixShell,
		"powershell pwsh":               step.powerShell,
		"cmd":                           step.cmdShell,
		"eval":                          func(s step) []word { return s.script(shell.Posix, shell.Join(s.Args, " "), s.scope) },
		"source .":                      step.source,
		"trap":                          step.trap,
		"watch":                         step.watch,
		"invoke-expression":             step.invokeExpression,
		"deno":                          step.deno,
		"python py node tsx ts-node zx perl ruby php": step.interpreter,
		"msiexec mshta regsvr32 wscript cscript":      step.installer,
		"invoke-item":                                 step.invokeItem,
		"import-module":                               step.importModule,
		"cd chdir pushd set-location push-location":   step.changeDirectory,
		"popd pop-location":                           func(s step) []word { s.scope.PopDir(); return nil },
		"a: b: c: d: e: f: g: h: i: j: k: l: m: n: o: p: q: r: s: t: u: v: w: x: y: z:": step.changeDrive,
	}
}

// shellOnInput follows a shell that takes its script from standard input.
func (s step) shellOnInput(syntax shell.Syntax, scope *shell.Scope) []word {
	scope.Stdin = nil
	s.Prompts = len(s.Stdin) == 0
	if len(s.Stdin) == 1 && s.Stdin[0].File != "" && syntax != shell.Batch {
		l := map[shell.Syntax]language{shell.Posix: posixLanguage, shell.PowerShell: powerShellLanguage}[syntax]
		return s.runPath(s.trace.machine.Resolve("", s.Stdin[0].File, false), nil, l, scope)
	}
	return s.script(syntax, shell.Join(s.Stdin, "\n"), scope)
}

func (s step) posixShell() []word {
	o := shell.ParseLeading(s.Args, "-o -O --rcfile --init-file")
	scope := s.newShell(s.scope)
	scope.StopOnError = o.Has("-e")
	scope.StopOnUnset = o.Has("-u")
	switch {
	case o.Has("-n --version"):
		return nil
	case o.Has("-c") && len(o.Operands) > 0:
		scope.Set("0", o.After(1)[:min(len(o.After(1)), 1)])
		scope.Set("@", o.After(2))
		return s.script(shell.Posix, o.Operands[0], scope)
	case o.Has("-s") || len(o.Operands) == 0 || o.Operand(0) == "-":
		scope.Set("@", o.Operands)
		return s.shellOnInput(shell.Posix, scope)
	}
	return s.runFile(o.Operands[0], o.After(1), posixLanguage, scope)
}

// source runs a file in the shell at hand.
func (s step) source() []word {
	if len(s.Args) == 0 {
		return nil
	}
	l, args := posixLanguage, s.Args[1:]
	if s.Syntax == shell.PowerShell {
		l = powerShellLanguage
	} else if len(args) == 0 {
		args = nil // It keeps those of its caller.
	}
	defer s.scope.Set("BASH_SOURCE", s.scope.Get("BASH_SOURCE"))
	return s.runFile(s.Args[0], args, l, s.scope)
}

func (s step) importModule() []word {
	if at := slices.IndexFunc(s.Args, func(w word) bool { return languages()[extension(w.Text)] == powerShellLanguage }); at >= 0 {
		return s.runFile(s.Args[at], []word{}, powerShellLanguage, s.scope)
	}
	return s.installer()
}

// trap has its action read when the shell ends. A script's answer to a signal or an error seldom runs.
func (s step) trap() []word {
	args := shell.ParseLeading(s.Args, "").Operands
	for _, signal := range args[min(1, len(args)):] {
		name := strings.ToUpper(signal.Text)
		if name == "0" {
			name = "EXIT"
		}
		if args[0].Text == "-" {
			s.scope.Trap(name, nil)
		} else if name == "EXIT" || !s.InScript {
			s.scope.Trap(name, func() { s.script(shell.Posix, args[0], s.scope) })
		}
	}
	return nil
}

func (s step) watch() []word {
	return s.script(shell.Posix, shell.Join(shell.ParseLeading(s.Args, "-n --interval").Operands, " "), s.subshell())
}

func (s step) invokeExpression() []word {
	code := s.Stdin
	if s.Switch("command") {
		code = s.Param("command")
	}
	if len(code) == 1 && code[0].File != "" {
		return s.runFile(word{Text: code[0].File}, []word{}, powerShellLanguage, s.scope)
	}
	return s.script(shell.PowerShell, shell.Join(code, "\n"), s.scope)
}

func (s step) powerShell() []word {
	scope := s.newShell(s.scope)
	for args := s.Args; len(args) > 0; args = args[1:] {
		flag := strings.ToLower(strings.TrimLeft(args[0].Text, "-/"))
		abbreviates := func(name string) bool { return flag != "" && strings.HasPrefix(name, flag) }
		switch {
		case extension(args[0].Text) == "ps1" && len(flag) == len(args[0].Text) && (s.Name == "pwsh" || !strings.Contains(args[0].Text, " ")):
			return s.runFile(args[0], args[1:], powerShellLanguage, scope)
		case len(flag) == len(args[0].Text):
			return s.powerShellCommand(args, scope)
		case abbreviates("command"):
			return s.powerShellCommand(args[1:], scope)
		case len(args) == 1:
		case abbreviates("file") && args[1].Text != "-":
			return s.runFile(args[1], args[2:], powerShellLanguage, scope)
		case abbreviates("encodedcommand") || flag == "ec":
			return s.script(shell.PowerShell, args[1].As(decodeCommand(args[1].Text)), scope)
		case abbreviates("workingdirectory") && flag != "w" || flag == "wd":
			scope.Chdir(s.Path(args[1].Text).Text)
			args = args[1:]
		case wordlist.List("ex* ep w wi* v ve* inp* o ou* conf*").Matches(flag):
			args = args[1:]
		}
	}
	return s.shellOnInput(shell.PowerShell, scope)
}

func (s step) powerShellCommand(args []word, scope *shell.Scope) []word {
	code := shell.Join(args, " ")
	if code.Text == "-" {
		return s.shellOnInput(shell.PowerShell, scope)
	}
	if strings.HasPrefix(code.Text, "{") {
		code.Text = "& " + code.Text
	}
	return s.script(shell.PowerShell, code, scope)
}

// decodeCommand undoes the Base64 of UTF-16 that -EncodedCommand takes.
func decodeCommand(encoded string) string {
	raw, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	if err != nil {
		return ""
	}
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(raw) // It replaces what it cannot decode.
	return string(text)
}

func (s step) cmdShell() []word {
	line := s.CommandLine()
	for {
		line = strings.TrimLeft(line, " \t")
		flag := strings.TrimLeft(line, "/")
		if flag == line || flag == "" {
			return s.shellOnInput(shell.Batch, s.subshell())
		}
		if strings.ContainsAny(flag[:1], "cCkKrR") {
			code := shell.Unknown(s.Args)[0].As(withoutOuterQuotes(strings.TrimSpace(flag[1:])))
			return s.script(shell.Batch, code, s.subshell())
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
	case strings.Count(inner, `"`) == 1 && wordlist.List(`?:\*.exe ?:\*.cmd ?:\*.bat`).Matches("?"+strings.ToLower(inner[min(1, last):last])):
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

func (s step) tmux() []word {
	o := shell.Parse(s.Args, "-s -t -n -c")
	if !wordlist.List("new new-session new-window split-window send-keys").Has(o.Operand(0)) {
		return shell.Unknown()
	}
	return s.script(shell.Posix, shell.Join(o.After(1), " "), s.subshell())
}

func (s step) concurrently() []word {
	for _, line := range shell.Parse(s.Args, "-n --names -c --prefix-colors -p").Operands {
		if runner, script, short := strings.Cut(line.Text, ":"); short && wordlist.List("npm pnpm yarn bun").Has(runner) {
			s.runAll(shell.Words(script))
		} else {
			s.script(shell.Posix, line, s.subshell())
		}
	}
	return shell.Unknown()
}

func (s step) runas() []word {
	return s.script(shell.Batch, shell.Join(shell.ParseSlashed(s.Args).Operands, " "), s.subshell())
}
