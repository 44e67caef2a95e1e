package rules

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// The vocabulary of command lines. Programs never end, but the words in which they say what they do are few.
const (
	// destroying verbs say that something is gone for good.
	destroying wordlist.List = `delete del destroy drop purge erase wipe nuke obliterate terminate truncate expunge shred annihilate eradicate zap
		teardown decommission deprovision undeploy deregister unpublish revoke forget undefine deleteall dropall flushall eraseall purgeall`
	// removing verbs say so only of something lasting.
	removing wordlist.List = "remove rm rb rmr prune reset clear flush clean empty cancel unregister expire gc"
	// asking verbs make names or data of the words after them.
	asking wordlist.List = `help man can explain echo get list ls show describe read tail grep find create add new make generate gen g init install i
		invoke enable disable protect prevent cancelled undo undelete diff`
	// trying verbs do too, but a large cloud tool also has them among its nouns.
	trying wordlist.List = "test tests spec plan preview search query view log logs build check lint validate status set update edit exec start open say"

	// lasting things are not made again by running a command.
	lasting wordlist.List = `db database table schema bucket volume disk pool partition snapshot backup archive cluster kubernetes project repo repository registry user
		account org organization tenant customer member key keychain keystore keyring secret vault cert certificate wallet index indices indexes
		collection topic queue stream namespace vm instance server droplet site app stack domain zone dataset subscription mailbox data storage
		history deployment release order record number addon application token branches object factory prod production live`
	// passing things are, and so are the files of the workspace.
	passing wordlist.List = `cache cached tmp temp log dist build output coverage unused dangling stale orphan expired unavailable alias context
		config plugin extension package module dependency dep deps label tag comment message reaction session lock migration scaffold pod job task todo
		container emulator simulator avd preview channel worktree hook toolchain venv virtualenv kernel kernelspec breakpoint line imports
		whitespace console debugger duplicate background bg exif shortcut completion rule route run cdn transient
		variable option param cron watchdog derived proxy alternative switch qdisc br mr pr draft ci pipelinerun`
)

// terms splits a name such as db:drop, delete-bucket or deleteUser into its words, in lower case.
func terms(name string) (list []string) {
	for field := range strings.FieldsFuncSeq(name[:min(len(name), shell.MaxDir)], func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		start := 0
		for i := 1; i < len(field); i++ {
			afterCapitals := i > start+1 && i+2 < len(field) && unicode.IsLower(rune(field[i+1])) // as in VMSnapshot
			if unicode.IsUpper(rune(field[i])) && (unicode.IsLower(rune(field[i-1])) || afterCapitals) {
				list = append(list, strings.ToLower(field[start:i]))
				start = i
			}
		}
		list = append(list, unglued(strings.ToLower(field[start:]))...)
	}
	return list
}

// unglued parts a verb from the word that it is written together with, as in ldapdelete and deletesnapshots.
func unglued(term string) []string {
	for _, verb := range []string{"delete", "destroy", "erase"} {
		if rest, starts := strings.CutPrefix(term, verb); starts && len(rest) > len("ing") {
			return []string{verb, rest}
		}
		if rest, ends := strings.CutSuffix(term, verb); ends && len(rest) > len("un") {
			return []string{rest, verb}
		}
	}
	for _, verb := range []string{"clear", "remove", "purge", "drop", "wipe"} {
		if rest, starts := strings.CutPrefix(term, verb); starts && among([]string{rest}, lasting) {
			return []string{verb, rest}
		}
	}
	return []string{term}
}

// programTerms returns the terms of the program's own name.
func programTerms(c *command) []string {
	name := shell.Base(c.Program.Text)
	return terms(strings.TrimSuffix(name, path.Ext(name)))
}

// allTerms returns the terms of the program's name, its subcommands and the names of its options. A command that only asks has none.
func allTerms(c *command) []string {
	all := slices.Concat(programTerms(c), slices.Concat(subcommands(c.Args)...))
	if among(all, "help get list ls show describe info summary") {
		return nil
	}
	for _, arg := range c.Args {
		if name, _, _ := strings.Cut(arg.Text, "="); strings.HasPrefix(name, "-") && !strings.HasPrefix(name, "--no-") {
			all = append(all, terms(name)...)
		}
	}
	return all
}

// among reports whether one of the terms is in the list, perhaps as a plural or with a number.
func among(terms []string, list wordlist.List) bool {
	return slices.ContainsFunc(terms, func(term string) bool {
		return list.Has(term) || list.Has(strings.TrimRight(strings.TrimSuffix(term, "s"), "0123456789"))
	})
}

// skipsConfirmation reports whether c is told not to ask, which a program does only before a grave step.
func skipsConfirmation(c *command) bool {
	return c.HasArg("-y --yes --force -force --confirm --no-confirm --no-prompt --noprompt -noprompt --no-input --noinput --non-interactive")
}

// statement is what a command line says that it does.
type statement struct {
	verb    string
	object  []string // the terms of the word that names what the verb acts on
	subject []string // the terms of all the subcommands around the verb
}

// maxSubcommands is how many operands may be subcommands.
const maxSubcommands = 6

// namingFlags take a value that is a name or a pattern, whatever it says.
const namingFlags wordlist.List = `-X -q -k -t -m -n -e -g -p -run --grep --filter --*name --search --message --title --label --pattern --tag*
	--only --skip --exclude --include --ignore* --reject`

// subcommands returns the terms of the operands that are plain words.
func subcommands(args []word) (list [][]string) {
	before := ""
	for _, arg := range args {
		text, flag := arg.Text, before
		before = ""
		switch {
		case len(list) == maxSubcommands:
			return list
		case strings.HasPrefix(text, "-"):
			before = text
		case text == "" || strings.ContainsAny(text, " \n\\=(") || strings.Contains(text[1:], "/") || isFileName(text):
		case flag == "" || strings.Contains(flag, "=") || wordlist.List("-- -y --yes --force").Has(flag) || len(terms(text)) == 1 && !namingFlags.Matches(flag):
			list = append(list, terms(text))
		}
	}
	return list
}

func isFileName(text string) bool {
	extension := strings.TrimPrefix(path.Ext(text), ".")
	return strings.Contains(text, ".") && !strings.Contains(text, ":") && !destroying.Has(extension)
}

// said returns the first of verbs that the subcommands say, or else an option that destroys. A word of stops ends the search.
func said(list [][]string, args []word, verbs, stops wordlist.List) (statement, bool) {
	all := slices.Concat(list...)
	for i, each := range list {
		for at, term := range each {
			if stops.Has(term) {
				return statement{}, false
			}
			if !verbs.Has(term) {
				continue
			}
			s := statement{verb: term, object: slices.Concat(each[:at], each[at+1:]), subject: slices.Concat(list[:min(i+2, len(list))]...)}
			if len(s.object) == 0 && i > 0 {
				s.object = list[i-1]
			} else if len(s.object) == 0 && len(list) > 1 {
				s.object = list[1]
			}
			return s, true
		}
	}
	for _, arg := range args {
		if s, destroys := destroyingOption(arg.Text); destroys {
			s.subject = slices.Concat(all, s.object)
			return s, true
		}
	}
	return statement{}, false
}

// destroyingOption reads --purge, --wipe-data and --delete-secret-keys, and passes over --drop-console and --no-delete.
func destroyingOption(text string) (statement, bool) {
	name, value, _ := strings.Cut(text, "=")
	list := terms(name)
	if len(list) > 1 && wordlist.List("force allow hard mass chip").Has(list[0]) {
		list = list[1:]
	}
	if !strings.HasPrefix(text, "-") || len(list) == 0 || !destroying.Has(list[0]) || wordlist.List("false no 0").Has(value) {
		return statement{}, false
	}
	plain := len(list) == 1 && !wordlist.List("truncate terminate del").Has(list[0])
	return statement{verb: list[0], object: list[1:]}, plain || among(list[1:], lasting+" all everything existing")
}

// passes reports whether the statement is about a cache or something else that comes back.
func (s statement) passes(things wordlist.List) bool {
	first := s.subject[:min(len(s.subject), 1)]
	last := s.object[max(len(s.object)-1, 0):]
	return among(first, "cache config") || among(s.object, "local") && s.verb == "purge" || among(s.object, things) && !among(last, lasting)
}
