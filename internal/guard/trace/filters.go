package trace

import (
	"encoding/base64"
	"slices"
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// input returns the content of files, or standard input if there are none.
func (s step) input(files []word) []word {
	if len(files) == 0 {
		return s.Stdin
	}
	return s.content(files)
}

func (s step) cat() []word { return s.input(shell.Parse(s.Args, "-k -t").Operands) }

func (s step) base64() []word {
	o := shell.Parse(s.Args, "-w --wrap")
	in := shell.Join(s.input(o.Operands), "")
	if decoded, err := base64.StdEncoding.DecodeString(in.Text); err == nil && o.Has("-d -D --decode") {
		return []word{in.As(string(decoded))}
	}
	return shell.Unknown([]word{in})
}

func (s step) tee() []word {
	o := shell.Parse(s.Args, "")
	appending := o.Has("-a --append")
	for _, file := range o.Operands {
		s.save(file, s.Stdin, appending)
	}
	return s.Stdin
}

func (s step) grep() []word {
	o := shell.Parse(s.Args, "-A -B -C -m -g -t")
	if s.Name == "findstr" || s.Name == "find" {
		o = shell.ParseSlashed(s.Args)
	}
	switch {
	case s.readsProcesses() && !o.Has("-v /v"):
		return shell.Roughly(o.Operands[:min(len(o.Operands), 1)])
	case s.readsProcesses():
		return s.Stdin
	case len(o.Operands) == 1 && o.Has("-v") && shell.SparesOnlyGit(o.Operand(0)):
		return s.Stdin
	case len(s.Stdin) == 1 && s.Stdin[0].Search != nil && len(o.Operands) == 1 && !o.Has("-i -c -q -o -l -w -x") && o.Operands[0].As(strings.ReplaceAll(o.Operand(0), "*", "")).Exact():
		return []word{grepped(s.Stdin[0], o.Operand(0), o.Has("-v"))}
	case o.Has("-l --files-with-matches"):
		return s.entries(listing{folders: o.After(1), filtered: true, deep: o.Has("-r -R --recursive") || s.Name == "rg"})
	case o.Has("-c --count -q"):
		return shell.Unknown()
	case len(o.Operands) > 1:
		return shell.Unknown(s.content(o.After(1)))
	}
	return shell.Roughly(shell.Narrow(s.Stdin))
}

// filter follows a program that passes on some of its input.
func (s step) filter() []word {
	everyLine := s.Name == "cut" || s.Name == "tr" || s.Name == "awk" && strings.HasPrefix(shell.Parse(s.Args, "-F").Operand(0), "{")
	if s.readsProcesses() && !everyLine {
		if pattern := strings.Split(shell.Parse(s.Args, "-F").Operand(0), "/"); len(pattern) == 3 && !strings.Contains(pattern[0], "!") {
			return shell.Roughly(shell.Words(pattern[1]))
		}
		return shell.Unknown()
	}
	if len(s.Stdin) > 0 && everyLine {
		return shell.Roughly(s.Stdin)
	}
	if len(s.Stdin) > 0 {
		return shell.Roughly(shell.Narrow(s.Stdin))
	}
	return shell.Unknown(s.content(shell.Parse(s.Args, "-n -c").Last()))
}

// archive follows programs that pack files: a secret in them is in the result.
// What is unpacked from a download is not followed.
func (s step) archive() []word {
	var packed, archives []word
	for _, arg := range s.Args {
		if wordlist.List("*.tar *.tgz *.gz *.zip *.7z *.xz *.bz2 *.zst *.enc *.gpg").Matches(arg.Text) {
			archives = append(archives, arg)
		} else if !strings.HasPrefix(arg.Text, "-") {
			packed = append(packed, arg)
		}
	}
	if s.Name == "openssl" && !s.HasArg("enc base64") { // it uses a key without giving it out
		packed = nil
	}
	out := shell.Unknown(s.content(packed), s.Stdin)
	if out[0].Secret != "" && len(archives) > 0 {
		s.save(archives[0], out, false)
	}
	return out
}

func (s step) copyFile() []word {
	if files := shell.Parse(s.Args, "-m").Operands; len(files) == 2 {
		s.copyContent(files[:1], files[1])
	}
	return nil
}

// copyContent notes a copy of something downloaded or secret, or of an edited version of the target.
func (s step) copyContent(from []word, to word) {
	if len(from) == 1 && s.written(from[0]) != nil {
		s.Informed = shell.Unknown(s.written(from[0]))[0].Read == s.Path(to.Text).Key()
	}
	if content := shell.Unknown(s.content(from)); content[0].Downloaded || content[0].Secret != "" {
		s.save(to, content, false)
	}
}

// databaseClient takes the statements in the files that it is given for its input.
func (s step) databaseClient() []word {
	var statements []word
	for _, input := range slices.Concat(s.Stdin, s.content(shell.Parse(s.Args, "-f --file -i").Values("-f --file -i"))) {
		if input.File != "" {
			file, _ := s.trace.readFile(s.trace.machine.Resolve("", input.File, false), maxStatements)
			input.Text = file.Text
		}
		statements = append(statements, input)
	}
	s.Stdin = statements
	return shell.Unknown()
}

// maxStatements is how much of a file of SQL is read.
const maxStatements = 64 << 10
