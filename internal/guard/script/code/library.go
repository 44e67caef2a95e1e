package code

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/paths"
)

// join puts a path together. With restart, an absolute part drops those before it.
func (p *program) join(parts []value, restart bool) value {
	var joined []word
	for _, part := range parts {
		w := part.word()
		if restart && (strings.HasPrefix(w.Text, "/") || paths.IsWindows(w.Text)) {
			joined = nil
		}
		if w.Text != "" {
			joined = append(joined, p.Afford([]word{w})...)
		}
	}
	path := shell.Join(joined, "/")
	path.Doubtful = path.Doubtful || len(joined) < len(parts)
	return one(path)
}

func (p *program) absolute(v value) value {
	return value{words: shell.Map(v.paths()[:min(1, len(v.paths()))], func(path string) string {
		if len(path) > shell.MaxDir || strings.Contains(path, machine.Some) {
			return path
		}
		return p.Machine.Resolve(p.Dir, path, false).Text
	})}
}

// entries returns a listing of the folder dir.
func (p *program) entries(dir, pattern value, deep bool) value {
	w := p.join([]value{dir, pattern}, true).word()
	if before, after, recursive := strings.Cut(w.Text, "**/"); recursive {
		w.Text = before + after
		deep = true
	}
	w.Deep = deep
	return value{words: []word{w}, list: true}
}

// compute evaluates the calls that only make a value. The subject is the path
// that a method is called on, or else the first argument.
func (p *program) compute(c call) value {
	subject, rest := c.subject()
	switch c.name {
	case "require", "__import__", "import":
		if module, found := p.module(c.arg(0).word().Text); found {
			return module
		}
		return value{name: strings.TrimPrefix(shell.Base(c.arg(0).word().Text), "node:")}
	case "Path", "PurePath", "joinpath":
		if len(c.args) == 0 {
			return text(".")
		}
		return p.join(append([]value{subject}, rest...), true)
	case "join":
		if c.receiver.list {
			return one(shell.Join(c.receiver.words, c.arg(0).word().Text))
		} else if c.arg(0).list {
			return one(shell.Join(c.arg(0).words, c.receiver.word().Text))
		}
		return p.join(c.args, p.language == Python)
	case "resolve", "absolute", "abspath", "realpath", "realpathSync":
		return p.absolute(p.join(append([]value{subject}, rest...), true))
	case "URL":
		return p.join([]value{c.arg(1), text(".."), c.arg(0)}, true)
	case "str", "String", "toString", "normpath", "normalize", "fileURLToPath", "fspath", "as_posix", "strip", "trim", "quote",
		"list", "sorted", "reversed", "tuple", "set", "sort", "text", "SQL", "dedent", "promisify":
		return subject
	case "dirname":
		return value{words: shell.Map(subject.paths(), shell.Parent)}
	case "basename":
		return value{words: shell.Map(subject.paths(), shell.Base)}
	case "expanduser", "expand_path", "expandvars":
		return p.expand(subject.word())
	case "home", "homedir":
		return text(p.Machine.Home)
	case "cwd", "getcwd", "pwd":
		return text(p.Dir)
	case "gettempdir", "tmpdir":
		return text(p.Machine.Temp)
	case "mkdtemp", "mkdtempSync", "TemporaryDirectory", "mktemp":
		return text(p.Machine.Temp + "/" + machine.Some)
	}
	return p.inspect(c, subject, rest)
}

func (p *program) expand(w word) value {
	if rest, atHome := paths.CutHome(w.Text); atHome {
		w.Text = p.Machine.Home + rest
	}
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP"} {
		if strings.Contains(w.Text, name) {
			value := p.Machine.Variable(name)
			w.Text = strings.NewReplacer("${"+name+"}", value, "$"+name, value, "%"+name+"%", value).Replace(w.Text)
		}
	}
	return one(w)
}

// fieldsOf lists the values of a dictionary or an object, or its pairs.
func (p *program) fieldsOf(c call) value {
	fields := c.receiver.fields
	if fields == nil {
		fields = c.arg(0).fields
	}
	var list value
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !p.Spend(len(key)) {
			break
		}
		row := fields[key]
		if c.name != "values" {
			row = value{tuple: []value{text(key), row}}
		}
		list.rows = append(list.rows, row)
	}
	return list
}

var kinds = sync.OnceValue(func() map[string]disk.Kind {
	return map[string]disk.Kind{"isdir": disk.Folder, "is_dir": disk.Folder, "isfile": disk.File, "is_file": disk.File}
})

// inspect evaluates the calls that ask about the disk, the environment or a value.
func (p *program) inspect(c call, subject value, rest []value) value {
	switch c.name {
	case "exists", "existsSync", "isdir", "is_dir", "isfile", "is_file":
		return boolean(p.Exists(subject.word(), p.command.Syntax, kinds()[c.name]))
	case "listdir", "readdir", "readdirSync":
		return value{words: shell.Words("*"), list: true}
	case "walk":
		entries := value{words: []word{{Text: "*", Origin: shell.Origin{Deep: true}}}, list: true}
		return value{rows: []value{{tuple: []value{subject, entries, entries}}}}
	case "items", "entries", "values":
		return p.fieldsOf(c)
	case "iterdir", "scandir":
		return p.entries(subject, text("*"), false)
	case "glob", "iglob", "globSync", "rglob":
		if len(c.receiver.words) == 0 {
			return p.entries(text("."), c.arg(0), false)
		}
		return p.entries(subject, c.arg(0), c.name == "rglob")
	case "getenv", "get", "fetch":
		if c.name != "getenv" && !wordlist.List("env environ ENV").Has(c.receiver.name) {
			break
		}
		if p.Get(c.arg(0).word().Text) == nil && len(c.args) > 1 && (c.arg(1).word().Text != "" || !p.InScript) {
			return c.arg(1)
		}
		return p.environment(c.arg(0).word().Text)
	case "len":
		return count(subject)
	case "includes":
		return boolean(subject.contains(c.arg(0)))
	case "slice":
		return from(subject, c.arg(0), len(c.args) == 1)
	case "filter":
		return from(subject, unknown(), false)
	case "lower", "toLowerCase":
		return value{words: shell.Map(subject.words, strings.ToLower)}
	case "split":
		if len(rest) == 0 && !subject.list {
			return value{words: shell.Map(shell.SplitLine(subject.word().Text), strings.TrimSpace), list: true}
		}
	case "format":
		return p.format(subject, "{}", listOf(rest).paths())
	}
	return unknown(append(c.args, c.receiver)...)
}
