package guard

import (
	"slices"
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// Applies reports whether a rule is on. A rule that is both disabled and enabled is off.
func (p Policy) Applies(rule Rule) bool {
	return !slices.Contains(p.Disable, rule) && (!rule.OffByDefault() || slices.Contains(p.Enable, rule))
}

func (p Policy) allowsLine(command string) bool {
	command = strings.TrimSpace(command)
	return slices.ContainsFunc(p.AllowExact, func(line string) bool { return strings.TrimSpace(line) == command })
}

// allowedAmong returns the commands that match an allow pattern, and those that they start.
func (p Policy) allowedAmong(commands []*shell.Command) map[*shell.Command]bool {
	if len(p.Allow) == 0 {
		return nil
	}
	allowed := make(map[*shell.Command]bool)
	for _, c := range commands { // a wrapper comes before what it wraps
		if _, found := matching(p.Allow, c); found || allowed[c.Outer] {
			allowed[c] = true
		}
	}
	return allowed
}

// holds returns the first hold pattern that matches c, with or without the program's own leading options.
func (p Policy) holds(c *shell.Command) (string, bool) {
	if pattern, found := matching(p.Hold, c); found || len(p.Hold) == 0 {
		return pattern, found
	}
	// Which options take a value is not known, so the word after each may be one or not.
	isOption := func(w shell.Word) bool { return strings.HasPrefix(w.Text, "-") || strings.HasPrefix(w.Text, "+") }
	for i := 1; i < min(len(c.Args), maxLeadingOptions) && (isOption(c.Args[i-1]) || i > 1 && isOption(c.Args[i-2]) && !strings.Contains(c.Args[i-2].Text, "=")); i++ {
		if pattern, found := matching(p.Hold, &shell.Command{Name: c.Name, Args: c.Args[i:], Syntax: c.Syntax}); found {
			return pattern, true
		}
	}
	return "", false
}

// maxLeadingOptions bounds the words that are skipped in front of a subcommand.
const maxLeadingOptions = 32

// matching returns the first pattern that matches c as it is written, or as it would run.
func matching(patterns []string, c *shell.Command) (string, bool) {
	if len(patterns) == 0 {
		return "", false
	}
	normal := func(text string) string {
		if c.Syntax != shell.Posix {
			text = strings.ToLower(text)
		}
		return strings.Join(strings.Fields(text), " ")
	}
	spellings := []string{normal(c.Text())}
	if c.Outer == nil || c.Outer.Source != c.Source { // a wrapped command has no text of its own
		spellings = append(spellings, normal(c.Source))
	}
	for _, pattern := range patterns {
		wanted := normal(pattern)
		if wanted != "" && slices.ContainsFunc(spellings, func(text string) bool { return wordlist.Match(wanted, text) }) {
			return pattern, true
		}
	}
	return "", false
}
