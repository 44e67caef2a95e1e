package code

import (
	"cmp"
	"slices"
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// call is a call of a function or a method, with its arguments evaluated.
type call struct {
	receiver value
	name     string
	args     []value
	named    map[string]value
}

func (c call) arg(i int) value {
	if i >= len(c.args) {
		return value{}
	}
	return c.args[i]
}

// subject returns the value that a method is called on, or else the first argument, and the other arguments.
func (c call) subject() (value, []value) {
	switch {
	case len(c.receiver.words) > 0 || c.receiver.list:
		return c.receiver, c.args
	case len(c.args) == 0:
		return c.named["path"], nil
	}
	return c.args[0], c.args[1:]
}

// option returns a named argument, or a field of an object that is passed.
func (c call) option(name string) (value, bool) {
	v, given := c.named[name]
	for i := 0; !given && i < len(c.args); i++ {
		v, given = c.args[i].fields[name]
	}
	return v, given
}

// onFiles reports whether a call with a name that lists and strings have too is one of a library for files.
func (c call) onFiles() bool {
	return wordlist.List("os shutil fs fse fsp fs-extra promises File FileUtils Deno shell shelljs").Has(c.receiver.name) ||
		c.receiver.name == "" && c.receiver.words == nil && !c.receiver.list && c.receiver.fields == nil
}

var actions func() map[string]func(*program, call)

// The table is named here because its functions lead back to it.
func init() { actions = wordlist.Index(actionRows) }

func actionRows() map[wordlist.List]func(*program, call) {
	return map[wordlist.List]func(*program, call){
		"rmtree removeSync rimraf rimrafSync rm_rf rm_r remove_tree remove_dir remove_entry": onSubject("rimraf"),
		"unlink unlinkSync": onSubject("rm"),
		"write_text write_bytes writeFileSync writeFile outputFileSync file_put_contents truncateSync": onSubject("tee"),
		"appendFileSync appendFile":               onSubject("tee", "-a"),
		"makedirs mkdir mkdirSync ensureDirSync":  onSubject("mkdir", "-p"),
		"chdir":                                   (*program).chdir,
		"emptyDir emptyDirSync":                   (*program).emptyDir,
		"rm rmSync rmdir rmdirSync remove":        (*program).remove,
		"move moveSync rename renameSync replace": onTwo("mv"),
		"copy copy2 copyfile copyFile copyFileSync copySync cp cpSync copytree": onTwo("cp"),
		"open": (*program).openFile,

		"system popen Popen run call check_call check_output getoutput getstatusoutput shell_exec": (*program).start,
		"execSync spawn spawnSync execFile execFileSync execa execaSync execaCommand $":            (*program).start,

		"exec eval":                   (*program).evaluateText,
		"exit _exit":                  func(p *program, _ call) { p.Jump = shell.Exit },
		"add_argument add_subparsers": (*program).declareOption,

		"execute executescript exec_driver_sql query raw unsafe $executeRaw $executeRawUnsafe": (*program).query,
		"drop_all drop_database dropDatabase flushall flushdb flushAll flushDb":                (*program).dropAll,
	}
}

// laterCalls are the methods whose callbacks run on some later event, if at all.
const laterCalls wordlist.List = "get post put patch delete all use on once action command handle addEventListener catch describe it test option"

func (p *program) call(callee value, c call) value {
	action := actions()[c.name]
	switch {
	case callee.function != nil:
		return p.invoke(callee.function, c)
	case p.methods[c.name] != nil && (c.receiver.name == "" || c.receiver.fields != nil):
		return p.invoke(p.methods[c.name], c)
	case slices.Contains(p.classes, c.name):
		if f := cmp.Or(p.methods["__init__"], p.methods["constructor"]); f != nil {
			p.invoke(f, c)
		}
		return p.self
	case c.name == "parse_args" && p.options != nil:
		return p.parseOptions()
	case wordlist.List("parse_args parseArgs minimist yargs opts docopt").Has(c.name):
		return value{options: true}
	case action != nil:
		action(p, c)
	}
	if at := slices.IndexFunc(c.args, func(v value) bool { return v.function != nil }); at >= 0 && c.name != "filter" {
		return p.callBack(c.args[at].function, c)
	}
	if target := c.named["target"].function; target != nil { // of a thread
		return p.callBack(target, c)
	}
	if v, ok := p.fetched(c); ok {
		return v
	}
	return p.compute(c)
}

func (p *program) callBack(f *function, c call) value {
	if laterCalls.Has(c.name) && p.InScript {
		return unknown()
	}
	items := c.receiver.items()
	if c.name == "then" {
		items = []value{c.receiver}
	}
	var results []value
	for _, item := range items {
		p.branch(shell.Unsure, func() { results = append(results, p.invoke(f, call{args: []value{item}})) }, nil)
	}
	if c.name == "map" {
		return listOf(results)
	}
	return unknown()
}

// run starts the command that does what a call does.
func (p *program) run(scope *shell.Scope, argv ...word) {
	p.runLine(scope, "", argv)
}

func (p *program) runLine(scope *shell.Scope, line string, argv []word) {
	c := shell.New(argv, p.command.Syntax, p.command.Source)
	c.Outer, c.Line, c.At = p.command, line, p.script.Below(p.line)
	scope.Run(c)
}

func onSubject(argv ...string) func(*program, call) {
	return func(p *program, c call) {
		subject, _ := c.subject()
		p.run(p.Scope, slices.Concat(shell.Words(argv...), shell.Words("--"), subject.paths())...)
	}
}

func onTwo(name string) func(*program, call) {
	return func(p *program, c call) {
		from, rest := c.subject()
		if len(rest) > 0 && (c.onFiles() || c.name == "rename") {
			p.run(p.Scope, slices.Concat(shell.Words(name, "--"), from.paths(), rest[0].paths())...)
		}
	}
}

func (p *program) chdir(c call) {
	onSubject("cd")(p, c)
	if p.Status == shell.No {
		p.Jump = shell.Exit
	}
}

func (p *program) emptyDir(c call) {
	p.run(p.Scope, append(shell.Words("rimraf", "--"), p.join([]value{c.arg(0), text("*")}, false).paths()...)...)
}

func (p *program) remove(c call) {
	recursive, _ := c.option("recursive")
	switch {
	case !c.onFiles():
	case recursive.words != nil && recursive.truth() != shell.No, c.name == "remove" && p.language == JavaScript && c.receiver.name != "Deno":
		onSubject("rimraf")(p, c)
	case c.name == "rm" && strings.HasPrefix(c.arg(0).word().Text, "-"): // shelljs
		p.run(p.Scope, append(shell.Words("rm"), listOf(c.args).paths()...)...)
	case !strings.HasPrefix(c.name, "rmdir"):
		onSubject("rm")(p, c)
	}
}

func (p *program) openFile(c call) {
	_, rest := c.subject()
	mode := append(rest, c.named["mode"])[0].word().Text
	if wordlist.List("w wb wt w+").Has(mode) {
		onSubject("tee")(p, c)
	} else if wordlist.List("a ab a+").Has(mode) {
		onSubject("tee", "-a")(p, c)
	}
}

// start follows a command that is given as one string, as a list, or as a program and a list.
func (p *program) start(c call) {
	if wordlist.List("run call").Has(c.name) && !wordlist.List("subprocess sp").Has(c.receiver.name) && !c.onFiles() {
		return
	}
	scope := p.Child()
	scope.StopOnError = false
	scope.StopOnUnset = false
	if dir, given := c.option("cwd"); given {
		scope.Chdir(p.absolute(dir).word().Text)
	}
	if args, named := c.named["args"]; named {
		c.args = []value{args}
	}
	switch first := c.arg(0); {
	case p.language == Other && len(c.args) > 1:
		p.run(scope, listOf(c.args).words...)
	case first.list && len(first.words) > 0:
		p.run(scope, first.words...)
	case c.arg(1).list:
		p.run(scope, append([]word{first.word()}, c.arg(1).words...)...)
	case p.Machine.Windows:
		p.runLine(scope, `/c "`+first.word().Text+`"`, []word{{Text: "cmd"}, first.word()})
	default:
		p.run(scope, word{Text: "sh"}, word{Text: "-c"}, first.word())
	}
}

func (p *program) evaluateText(c call) {
	code := c.arg(0).word()
	switch {
	case code.Downloaded && shell.IsUnknown(code.Text):
		p.command.Code = append(p.command.Code, code)
	case c.name == "exec" && p.language != Python && (c.receiver.words == nil && c.receiver.name != "RegExp"):
		p.start(c)
	}
}

// fetched returns the result of a call that reads from the network or from standard input, if c is one.
func (p *program) fetched(c call) (value, bool) {
	switch {
	case wordlist.List("urlopen fetch file_get_contents").Has(c.name) && c.receiver.name != "ENV", wordlist.List("requests httpx axios").Has(c.receiver.name):
		return one(word{Text: machine.Some, Origin: shell.Origin{Downloaded: true}}), true
	case wordlist.List("stdin STDIN").Has(c.receiver.name), c.name == "readFileSync" && wordlist.List("0 /dev/stdin").Has(c.arg(0).word().Text):
		return value{words: shell.Unknown(p.Afford(p.Stdin))}, true
	}
	return value{}, false
}
