package config

import (
	"regexp"
	"slices"
	"strings"

	"yesman/internal/guard/words"
	"yesman/internal/ui/text"
)

// A misspelling is a way of writing a command pattern that matches nothing
// here. Its respell returns the patterns that were meant, or nil.
type misspelling struct {
	cause   string
	respell func(pattern string) []string
}

// misspellings are mended in this order, since one pattern may have several.
var misspellings = []misspelling{
	{"has a typographic dash, quote or other sign that no command has", withPlainSigns},
	{"is in another tool's syntax", withoutForeignSyntax},
	{"reads as a regular expression, but only * is special here", fromRegexp},
	{"has braces, commas or bars, which do not join patterns", splitJoined},
	{"has a capital letter, and in bash and zsh letter case counts", inLowerCase},
}

// patternWarnings judges the list of patterns that b has under name.
func patternWarnings(b block, name string) []fault {
	const longest = 500 // bounds the work; nobody types a longer pattern
	list, _ := b.find(name)
	all := list.texts()
	var found []fault
	for i, pattern := range judged(all) {
		if len(pattern) > longest || len(found) >= maxWarnings {
			continue
		}
		meant, causes := respell(pattern)
		// An exact pattern in allow is a narrow choice, but in hold it is a gap.
		if name == keyHold {
			meant = asPrefixes(meant)
		}
		isListed := func(wanted string) bool {
			withArgument := strings.ReplaceAll(wanted, "*", " x")
			return slices.ContainsFunc(all, func(other string) bool { return words.Match(other, withArgument) })
		}
		if len(causes) == 0 && meant[0] != pattern && !isListed(meant[0]) {
			causes = []string{"matches only that exact command, with no further arguments"}
		}
		if len(causes) == 0 && name == keyAllow && chained.MatchString(pattern) {
			found = append(found, warnf(list.items[i].span, "%s pattern %s spans several commands, but each is matched alone. "+
				"Write a pattern for each, or the whole line in %s", name, quote(pattern), keyAllowExact))
		}
		if len(causes) > 0 {
			found = append(found, warnf(list.items[i].span, "%s pattern %s %s. Write %s", name, quote(pattern), strings.Join(causes, ", and "), quoteAll(meant)))
		}
	}
	return found
}

func respell(pattern string) (meant, causes []string) {
	meant = []string{pattern}
	for _, m := range misspellings {
		var next []string
		for _, p := range meant {
			mended := slices.DeleteFunc(m.respell(p), func(s string) bool { return strings.Trim(s, "* ") == "" })
			if len(mended) == 0 {
				mended = []string{p}
			}
			next = append(next, mended...)
		}
		if !slices.Equal(next, meant) {
			meant, causes = next, append(causes, m.cause)
		}
	}
	return meant, causes
}

func asPrefixes(patterns []string) []string {
	for i, pattern := range patterns {
		if !strings.Contains(pattern, "*") {
			patterns[i] += "*"
		}
	}
	return patterns
}

var (
	plainSigns = strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'", "…", "*", "＊", "*", "∗", "*")
	dash       = regexp.MustCompile(`(^|\s|\*)?-?[\x{2010}-\x{2015}\x{2212}]+-?([\w-]*)`)
	longOption = regexp.MustCompile(`^[a-z][a-z-]{3,}$`)
)

const oneDashPrograms words.List = "terraform tofu terragrunt packer vault go find java xcodebuild powershell pwsh"

// withPlainSigns undoes what word processors and chat programs do to a command.
func withPlainSigns(pattern string) []string {
	program, _, _ := strings.Cut(strings.ToLower(pattern), " ")
	pattern = strings.Map(func(r rune) rune {
		if text.IsInvisible(r) {
			return -1
		}
		return r
	}, plainSigns.Replace(pattern))
	return []string{dash.ReplaceAllStringFunc(pattern, func(match string) string {
		parts := dash.FindStringSubmatch(match)
		isLong := longOption.MatchString(parts[2]) || parts[2] == "all" || parts[2] == "yes"
		if parts[1] != "" && isLong && !oneDashPrograms.Has(program) {
			return parts[1] + "--" + parts[2]
		}
		return parts[1] + "-" + parts[2]
	})}
}

var (
	toolCall    = regexp.MustCompile(`^(?i:bash|sh|shell|shelltool|powershell|cmd|command|unsandboxed|terminal|exec|run_command|run_shell_command)\s*\((.+)\)\s*\*?$`)
	codexRule   = regexp.MustCompile(`^prefix_rule\s*\(\s*pattern\s*=\s*\[([^\]]+)\]`)
	callsJoined = regexp.MustCompile(`\)\s*,?\s*\w+\(`)
	decorated   = regexp.MustCompile("^(?:[$>] +(.+)|`([^`]+)`|'([^']+)'|\"([^\"]+)\"|(?:regex|glob|prefix):\\s*(.+))$")
	// taskName finds the commands in which a colon belongs to a name, as in npm run test:*.
	taskName = regexp.MustCompile(`\b(run|run-script|yarn|pnpm|bun|rake|rails|artisan|console|nx|turbo|task|just|mvnw?|gradlew?|composer|heroku|flask)\b|[/@]|\s[A-Za-z]:\*$`)
)

// withoutForeignSyntax reads the permission rules of Claude Code, Antigravity, Gemini CLI, Cursor and Codex.
func withoutForeignSyntax(pattern string) []string {
	if call := toolCall.FindStringSubmatch(pattern); call != nil {
		prefixes := callsJoined.Split(call[1], -1)
		for i, prefix := range prefixes {
			prefixes[i] = asPrefix(strings.TrimSuffix(strings.TrimPrefix(prefix, "regex:"), ":*"))
		}
		return prefixes
	}
	if rule := codexRule.FindStringSubmatch(pattern); rule != nil {
		return []string{asPrefix(strings.NewReplacer(`"`, "", "'", "", ",", " ").Replace(rule[1]))}
	}
	if inner := decorated.FindStringSubmatch(pattern); inner != nil {
		return []string{strings.Join(inner[1:], "")}
	}
	if prefix, found := strings.CutSuffix(pattern, ":*"); found && !taskName.MatchString(pattern) {
		return []string{asPrefix(prefix)}
	}
	return nil
}

// asPrefix keeps "rm" from also matching rmdir.
func asPrefix(command string) string {
	switch fields := strings.Fields(command); {
	case strings.HasSuffix(command, "*"), regexpSign.MatchString(command):
		return command
	case len(fields) == 1:
		return fields[0] + " *"
	default:
		return strings.Join(fields, " ") + "*"
	}
}

var (
	braces = regexp.MustCompile(`^([^{]*)\{([^{}]+,[^{}]+)\}([^{]*)$`)
	// joint leaves alone "kubectl delete pods,jobs*" and the pipeline "curl * | sh".
	joint      = regexp.MustCompile(`\*\s*[,;]|,\s|^[^*]*,[^*]*$|\S\|\w`)
	jointSign  = regexp.MustCompile(`\s*[,;|]\s*`)
	pipedShell = regexp.MustCompile(`\|((ba|z)?sh|iex)\b`)
	chained    = regexp.MustCompile(`^[^"']*(&&|\||;)`)
)

func splitJoined(pattern string) []string {
	if parts := braces.FindStringSubmatch(pattern); parts != nil {
		var expanded []string
		for choice := range strings.SplitSeq(parts[2], ",") {
			expanded = append(expanded, parts[1]+strings.TrimSpace(choice)+parts[3])
		}
		return expanded
	}
	if strings.ContainsAny(pattern, `"'`) || !joint.MatchString(pattern) || pipedShell.MatchString(pattern) {
		return nil
	}
	return jointSign.Split(pattern, -1)
}

var capitalized = regexp.MustCompile(`^([A-Z][a-z]+|[A-Z]{2,})\d*\*?$`)

const (
	properlyCapitalized words.List = "Rscript Rscript* Xvfb Xvfb* Xorg Xorg*"
	// The word after these programs is a subcommand, and never a file's name.
	withSubcommands words.List = `git gh docker podman kubectl helm terraform tofu pulumi npm pnpm yarn pip cargo go
		aws az gcloud firebase vercel fly heroku dotnet systemctl apt brew prisma sudo`
)

// inLowerCase mends a program's or subcommand's name. It leaves cmdlets, options and arguments alone.
func inLowerCase(pattern string) []string {
	fields := strings.Split(pattern, " ")
	for i, field := range fields {
		if i > 0 && !withSubcommands.Has(fields[i-1]) {
			break
		}
		if capitalized.MatchString(field) && !properlyCapitalized.Has(field) {
			fields[i] = strings.ToLower(field)
		}
	}
	return []string{strings.Join(fields, " ")}
}
