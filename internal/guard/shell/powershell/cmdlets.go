package powershell

import (
	"strings"
	"sync"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

var aliases = wordlist.Index(func() map[wordlist.List]string {
	return map[wordlist.List]string{
		"ri rm rmdir rd del erase":  "remove-item",
		"gci ls dir":                "get-childitem",
		"gi":                        "get-item",
		"ni mkdir md":               "new-item",
		"cpi cp copy":               "copy-item",
		"mi mv move":                "move-item",
		"rni ren":                   "rename-item",
		"ii":                        "invoke-item",
		"gc cat type":               "get-content",
		"ac":                        "add-content",
		"sc":                        "set-content",
		"clc":                       "clear-content",
		"tee":                       "tee-object",
		"cd chdir sl":               "set-location",
		"pushd":                     "push-location",
		"popd":                      "pop-location",
		"pwd gl":                    "get-location",
		"rvpa cvpa convert-path":    "resolve-path",
		"echo write":                "write-output",
		"% foreach":                 "foreach-object",
		"? where":                   "where-object",
		"select":                    "select-object",
		"sort":                      "sort-object",
		"iex":                       "invoke-expression",
		"icm":                       "invoke-command",
		"sajb":                      "start-job",
		"iwr irm invoke-restmethod": "invoke-webrequest",
		"saps start":                "start-process",
		"gps ps":                    "get-process",
		"spps kill":                 "stop-process",
		"sv set":                    "set-variable",
		"sls":                       "select-string",
		"ft":                        "format-table",
		"fl":                        "format-list",
		"measure":                   "measure-object",
		"group":                     "group-object",
		"sp":                        "set-itemproperty",
		"gcm":                       "get-command",
		"gwmi gcim get-wmiobject":   "get-ciminstance",
	}
})

// resolve returns the name of the cmdlet or program that a command runs.
func resolve(written string, c *shell.Command) string {
	switch {
	case written == "curl" || written == "wget": // aliases in Windows PowerShell, programs since
		if c.HasArg("-uri -outfile -infile -method -body -useb -usebasicparsing") {
			return "invoke-webrequest"
		}
	case wordlist.List("rd rmdir del erase").Has(written) && c.HasArg("/s /s/q /q/s"): // meant for cmd.exe
		return written
	case aliases()[written] != "":
		return aliases()[written]
	}
	return shell.ProgramName(written)
}

// meantForAnotherShell reports whether PowerShell refuses a command for the flags of rm or of cmd.exe.
func meantForAnotherShell(written string, c *shell.Command) bool {
	return aliases()[written] == "remove-item" && c.HasArg("-rf -fr -f -rfv /s /s/q /q/s") || aliases()[written] == "set-location" && c.HasArg("/d")
}

// signature is the parameters of a cmdlet. Where an abbreviation fits several, the first wins.
type signature struct {
	positional, switches, valued wordlist.List
}

const (
	commonSwitches wordlist.List = "whatif confirm verbose debug"
	commonValued   wordlist.List = "erroraction errorvariable warningaction informationaction outvariable progressaction credential encoding"
	itemValued     wordlist.List = "path literalpath filter include exclude"
)

var parameterAliases = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"ea": "erroraction", "ev": "errorvariable", "wa": "warningaction", "ov": "outvariable", "wi": "whatif", "lp": "literalpath",
		"pspath": "literalpath", "args": "argumentlist", "rf": "recurse", "fr": "recurse", "s": "recurse", "ad": "directory", "af": "file",
	}
})

var signatures = wordlist.Index(func() map[wordlist.List]signature {
	return map[wordlist.List]signature{
		"remove-item get-item clear-content resolve-path invoke-item": {"path", "recurse force", itemValued},
		"get-childitem":              {"path filter", "recurse force directory file hidden name", itemValued + " depth attributes"},
		"copy-item move-item":        {"path destination", "recurse force passthru", itemValued + " destination tosession"},
		"rename-item":                {"path newname", "force", "path literalpath newname"},
		"new-item":                   {"path", "force", "path name itemtype type value target"},
		"get-content":                {"path", "raw force wait", itemValued + " tail totalcount"},
		"set-content add-content":    {"path value", "force nonewline", itemValued + " value"},
		"out-file tee-object":        {"filepath", "append force noclobber nonewline", "filepath path literalpath inputobject variable width"},
		"set-location push-location": {"path", "passthru", "path literalpath stackname"},
		"join-path":                  {"path childpath", "resolve", "path childpath additionalchildpath"},
		"split-path":                 {"path", "parent leaf qualifier resolve", "path literalpath"},
		"write-output":               {"inputobject", "noenumerate", "inputobject"},
		"select-object":              {"property", "unique", "property expandproperty first last skip skiplast index"},
		"set-variable new-variable":  {"name value", "force", "name value scope"},
		"invoke-expression":          {"command", "", "command"},
		"invoke-command start-job":   {"scriptblock", "", "scriptblock argumentlist computername session name"},
		"invoke-webrequest": {"uri", "usebasicparsing passthru skipcertificatecheck",
			"uri outfile infile method body form headers contenttype timeoutsec useragent"},
		"start-bitstransfer":       {"source destination", "", "source destination transfertype"},
		"start-process":            {"filepath argumentlist", "wait nonewwindow passthru", "filepath argumentlist workingdirectory verb windowstyle redirectstandardoutput redirectstandarderror"},
		"get-process stop-process": {"name", "force", "name processname id"},
		"test-path":                {"path", "isvalid", itemValued + " pathtype"},
		"export-csv export-clixml": {"path", "append force noclobber notypeinformation", "path literalpath inputobject delimiter"},
		"set-itemproperty new-itemproperty remove-itemproperty": {"path name value", "force", "path literalpath name value type propertytype"},
		"get-scheduledtask unregister-scheduledtask":            {"taskname taskpath", "", "taskname taskpath inputobject"},
		"get-command":      {"name", "", "name"},
		"get-ciminstance":  {"classname", "", "classname filter"},
		"compress-archive": {"path destinationpath", "force update", "path literalpath destinationpath compressionlevel"},
		"send-mailmessage": {"to", "usessl", "to from subject body attachments smtpserver"},
		"set-acl":          {"path aclobject", "", "path literalpath aclobject"},
		"add-member":       {"membertype name value", "force passthru", "membertype name value notepropertyname notepropertyvalue inputobject"},
		"new-object":       {"typename argumentlist", "", "typename argumentlist comobject property"},
	}
})

// lookup returns the full name of a parameter and whether it takes a value.
func (s signature) lookup(written string) (name string, valued bool) {
	written = strings.ToLower(written)
	if full, ok := parameterAliases()[written]; ok && !s.valued.Has(written) {
		written = full
	}
	if s.valued.Has(written) || s.switches.Has(written) {
		return written, s.valued.Has(written)
	}
	for i, list := range []wordlist.List{s.switches, s.valued, commonSwitches, commonValued} {
		for full := range strings.FieldsSeq(string(list)) {
			if strings.HasPrefix(full, written) {
				return full, i%2 == 1
			}
		}
	}
	return written, false
}

// bind sorts arguments by parameter. Spare positional ones join the last positional parameter.
func (s signature) bind(args []argument) params {
	bound := make(params)
	var positional []value
	for i := 0; i < len(args); i++ {
		a := args[i]
		if a.name == "" {
			positional = append(positional, a.value)
			continue
		}
		name, valued := s.lookup(a.name)
		if valued && !a.hasValue && i+1 < len(args) {
			i++
			a.value = value{words: flatten(args[i : i+1]), table: args[i].value.table}
		}
		if valued || !a.hasValue || a.value.isTrue() || a.value.words == nil && name != "whatif" {
			bound[name] = a.value.words
			if name == "body" || name == "form" { // A request sends what a hashtable holds.
				bound[name] = a.value.contents()
			}
		}
	}
	s.bindPositional(bound, positional)
	return bound
}

func (s signature) bindPositional(bound params, positional []value) {
	last := ""
	for name := range strings.FieldsSeq(string(s.positional)) {
		_, named := bound[name]
		_, literal := bound["literalpath"]
		if len(positional) > 0 && !named && (name != "path" || !literal) {
			bound[name] = append([]word{}, positional[0].words...)
			positional = positional[1:]
			last = name
		}
	}
	for _, spare := range positional {
		if text := spare.joined().Text; text == "--recursive" {
			bound["recurse"] = nil
		} else if last != "" {
			bound[last] = append(bound[last], spare.words...)
		}
	}
}
