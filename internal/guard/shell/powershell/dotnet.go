package powershell

import (
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// call is a call of a .NET method. Those that matter are run as the cmdlet that does the same.
type call struct {
	name   string // in lower case; "type::name" if static
	args   []value
	source string
}

func (c call) arg(i int) value {
	if i >= len(c.args) {
		return value{}
	}
	return c.args[i]
}

type params = map[string][]word

func (sh *session) cmdlet(name string, bound params, source string) value {
	c := shell.New(shell.Words(name), shell.PowerShell, source)
	c.Params = bound
	c.At = sh.at
	for _, values := range bound {
		sh.Spend(len(values) * len(sh.Dir))
	}
	return value{words: sh.Run(c)}
}

func (sh *session) program(from call, argv []word) value {
	c := shell.New(argv, shell.PowerShell, from.source)
	c.At = sh.at
	return value{words: sh.Run(c)}
}

func (sh *session) remove(target value, recursive bool, source string) value {
	bound := params{"path": target.words}
	if recursive {
		bound["recurse"] = nil
	}
	return sh.cmdlet("remove-item", bound, source)
}

func property(v value, name string) value {
	member, found := v.element(name)
	switch {
	case v.table != nil && name == "values":
		return value{words: v.contents()}
	case v.table != nil && name == "keys":
		return value{words: shell.Words(v.keys()...)}
	case found:
		return member
	case name == "count" && v.null:
		return text("0")
	case v.words == nil:
		return v
	case wordlist.List("fullname path pspath providerpath content rawcontent source value group id processid ispresent mycommand definition").Has(name),
		wordlist.List("currentuser* allusers*").Matches(name):
		return value{words: v.words}
	case name == "name" || name == "basename":
		return v.mapped(shell.Base)
	case wordlist.List("parent directory directoryname psparentpath").Has(name):
		return v.mapped(shell.Parent)
	case name == "root":
		return text(`\`)
	}
	return value{words: shell.Items(unknown(v).words)}
}

func (sh *session) method(v value, c call) value {
	if out, found := sh.ownMethod(v, c.name, c); found {
		return out
	}
	if out, followed := sh.collectionMethod(v, c); followed {
		return out
	}
	switch c.name {
	case "tostring", "trim", "trimend", "trimstart", "tolower", "toupper", "tolowerinvariant":
		return v
	case "split":
		return v.roughly()
	case "replace":
		from, to := c.arg(0).joined().Text, c.arg(1).joined().Text
		if from != "" && sh.Spend(len(v.joined().Text)*len(to)) {
			return v.mapped(func(text string) string { return strings.ReplaceAll(text, from, to) })
		}
	case "kill", "terminate":
		return sh.program(c, append(shell.Words("stop-process"), v.words...))
	case "delete":
		return sh.remove(v, c.arg(0).isTrue(), c.source)
	case "deletefolder":
		return sh.remove(c.arg(0), true, c.source)
	case "downloadstring", "downloaddata", "openread", "getstringasync":
		return sh.cmdlet("invoke-webrequest", params{"uri": c.arg(0).words}, c.source)
	case "downloadfile":
		return sh.cmdlet("invoke-webrequest", params{"uri": c.arg(0).words, "outfile": c.arg(1).words}, c.source)
	case "uploadfile":
		return sh.cmdlet("invoke-webrequest", params{"uri": c.arg(0).words, "infile": c.arg(max(len(c.args)-1, 1)).words}, c.source)
	case "uploadstring", "uploaddata":
		return sh.cmdlet("invoke-webrequest", params{"uri": c.arg(0).words, "body": unknown(c.args...).words}, c.source)
	case "reboot", "shutdown", "win32shutdown":
		if v.joined().Text == "win32_operatingsystem" {
			return sh.cmdlet("stop-computer", nil, c.source)
		}
	case "invoke":
		if v.block != nil {
			return sh.invoke(v.block, c.arguments())
		}
	case "invokescript":
		return sh.cmdlet("invoke-expression", params{"command": c.arg(0).words}, c.source)
	case "where":
		return value{words: shell.Narrow(v.words)}
	case "foreach":
		if b := c.arg(0).block; b != nil {
			return sh.each("$_", v.words, b.returning)
		}
	case "getstring":
		return c.arg(0)
	}
	return unknown(append(c.args, v)...)
}

func (sh *session) static(c call) value {
	first := c.arg(0)
	switch c.name {
	case "directory::delete":
		return sh.remove(first, c.arg(1).isTrue(), c.source)
	case "filesystem::deletedirectory":
		return sh.remove(first, true, c.source)
	case "file::delete", "filesystem::deletefile":
		return sh.remove(first, false, c.source)
	case "file::writealltext", "file::writealllines", "file::writeallbytes":
		return sh.cmdlet("set-content", params{"path": first.words, "value": c.arg(1).words}, c.source)
	case "file::appendalltext", "file::appendalllines":
		return sh.cmdlet("add-content", params{"path": first.words, "value": c.arg(1).words}, c.source)
	case "environment::setenvironmentvariable":
		if len(c.args) > 2 && !strings.Contains(strings.ToLower(c.source), "process") {
			return sh.program(c, []word{{Text: "setx"}, first.joined(), c.arg(1).joined()})
		}
	case "file::move", "directory::move":
		return sh.cmdlet("move-item", params{"path": first.words, "destination": c.arg(1).words}, c.source)
	case "file::copy":
		return sh.cmdlet("copy-item", params{"path": first.words, "destination": c.arg(1).words}, c.source)
	case "file::readalltext", "file::readalllines", "file::readallbytes":
		return sh.cmdlet("get-content", params{"path": first.words}, c.source)
	case "directory::getdirectories", "directory::getfiles", "directory::enumeratedirectories":
		return sh.cmdlet("get-childitem", params{"path": first.words, "filter": c.arg(1).words}, c.source)
	case "scriptblock::create":
		run := func(sh *session) value {
			return sh.cmdlet("invoke-expression", params{"command": first.words}, c.source)
		}
		return value{words: first.words, block: &block{body: run}}
	}
	if constructor, declared := sh.functions[c.name]; declared {
		if constructor != nil {
			sh.invoke(constructor, c.arguments())
		}
		return sh.get("$this")
	}
	_, name, _ := strings.Cut(c.name, "::")
	if out, found := sh.ownMethod(value{}, name, c); found {
		return out
	}
	return sh.staticValue(c)
}

// staticValue evaluates the static members that only compute something.
func (sh *session) staticValue(c call) value {
	first := c.arg(0)
	switch c.name {
	case "path::combine", "path::join":
		var parts []word
		for _, arg := range c.args {
			parts = append(parts, arg.joined())
		}
		return value{words: []word{shell.Join(parts, `\`)}}
	case "path::getfullpath", "directoryinfo::new", "directory::createdirectory":
		return first
	case "path::getdirectoryname", "directory::getparent":
		return first.mapped(shell.Parent)
	case "path::gettemppath":
		return text(sh.Machine.Temp + `\`)
	case "path::gettempfilename", "directory::createtempsubdirectory":
		return text(sh.Machine.Temp + `\` + machine.Some)
	case "environment::currentdirectory", "directory::getcurrentdirectory":
		return text(sh.Dir)
	case "environment::getenvironmentvariable":
		return value{words: sh.Get(strings.ToUpper(first.joined().Text))}
	case "environment::getfolderpath":
		under := specialFolder(strings.ToLower(c.source))
		return value{words: []word{{Text: sh.Machine.Home + under, Origin: shell.Origin{Doubtful: under != ""}}}} // It may have been moved.
	case "string::isnullorempty", "string::isnullorwhitespace":
		return boolean(first.joined().Filled().Not())
	}
	return unknown(c.args...)
}

// specialFolder returns where under home lies the folder that a call of GetFolderPath names.
func specialFolder(source string) string {
	for _, folder := range [][2]string{
		{"userprofile", ""}, {"localapplicationdata", `\AppData\Local`}, {"applicationdata", `\AppData\Roaming`},
		{"desktop", `\Desktop`}, {"documents", `\Documents`},
	} {
		if strings.Contains(source, folder[0]) {
			return folder[1]
		}
	}
	return `\` + machine.Some
}
