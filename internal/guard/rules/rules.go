// Package rules has the guard's rules, written once over simple commands. Each
// returns why a command must wait for a person, or "" if it need not.
package rules

import (
	"slices"
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

type (
	command = shell.Command
	word    = shell.Word
	change  = shell.Change
)

// phrases are the subcommands that a rule holds, by program. The words of a phrase are:
//
//	delete|rm-*   the next operand matches one of these patterns
//	lib\*         the next operand ends in a real asterisk
//	...           any operands, or none
//	-f|--force    one of these flags is given, anywhere
//	!--local      no argument matches
//
// An empty phrase matches every use of the program.
type phrases func() map[string][]string

// rows give the phrases for each list of programs.
type rows = map[wordlist.List][]string

func newPhrases(table func() rows) phrases { return wordlist.Index(table) }

// match reports whether c says one of its program's phrases, and means it.
func (p phrases) match(c *command) bool {
	list := p()[c.Name]
	if list == nil || c.Rehearses() {
		return false
	}
	args := make([]string, len(c.Args))
	for i, arg := range c.Args {
		args[i] = strings.ToLower(arg.Text)
	}
	return slices.ContainsFunc(list, func(phrase string) bool { return says(args, phrase) })
}

func says(args []string, phrase string) bool {
	var operands []string
	for choices := range strings.FieldsSeq(phrase) {
		choices, absent := strings.CutPrefix(choices, "!")
		if !absent && choices[0] != '-' {
			operands = append(operands, choices)
		} else if absent == slices.ContainsFunc(args, func(arg string) bool { return oneOf(choices, arg) }) {
			return false
		}
	}
	return startsWith(args, operands)
}

func oneOf(choices, arg string) bool {
	for pattern := range strings.SplitSeq(choices, "|") {
		if literal, escaped := strings.CutSuffix(pattern, `\*`); escaped && arg == literal+"*" || wordlist.Match(pattern, arg) {
			return true
		}
	}
	return false
}

// startsWith reports whether the operands in args start with the wanted ones. A
// word after a flag may be that flag's value, so both readings are followed.
func startsWith(args, wanted []string) bool {
	reached := uint(1) // bit n is set when some reading has matched n words
	afterFlag := false
	for _, arg := range args {
		if reached>>len(wanted) != 0 {
			break
		}
		if strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+") {
			afterFlag = !strings.Contains(arg, "=")
			continue
		}
		next := advance(reached, wanted, arg)
		if afterFlag {
			next |= reached
		}
		reached = next
		afterFlag = false
	}
	return reached>>len(wanted) != 0
}

func advance(reached uint, wanted []string, arg string) (next uint) {
	for n, choices := range wanted {
		switch {
		case reached&(1<<n) == 0:
		case choices == "...":
			next |= 1 << n
			reached |= 2 << n
		case oneOf(choices, arg):
			next |= 2 << n
		}
	}
	return next
}

// about returns reason, followed by the command as it would run.
func about(reason string, c *command) string { return reason + ": " + c.Text() }

// reasonIf is about, or "" if the command is not held.
func reasonIf(held bool, reason string, c *command) string {
	if !held {
		return ""
	}
	return about(reason, c)
}
