package config

import (
	"regexp"
	"slices"
	"strings"

	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/lazy"
	"yesman/internal/ui/text"
)

const patternHint = `Write one command in each pattern, as it is typed, with * for any text, such as "git push*"`

// misspellings are the ways of writing a command pattern that match nothing here.
var misspellings = []struct {
	cause string
	shows func(pattern string) bool
}{
	{"has a typographic dash, quote or other sign that no command has", hasTypographicSign},
	{"is in another tool's syntax", hasForeignSyntax},
	{"reads as a regular expression, but only * is special here", looksLikeRegexp},
	{"has braces, commas or bars, which do not join patterns", joinsPatterns},
	{"has a capital letter, and in bash and zsh letter case counts", hasCapitalizedName},
}

// patternWarnings judges the list of patterns that b has under name.
func patternWarnings(b block, name string) []fault {
	const longest = 500 // This bounds the work, and nobody types a longer pattern.
	list, _ := b.find(name)
	all := list.texts()
	var found []fault
	for i, pattern := range judged(all) {
		if len(pattern) > longest || len(found) >= maxWarnings {
			continue
		}
		if problem := problemOf(pattern, name, all); problem != "" {
			found = append(found, warnf(list.items[i].span, "%s pattern %s %s", name, quote(pattern), problem))
		}
	}
	return found
}

// problemOf says what is wrong with one of all the patterns under a key, and what to write.
func problemOf(pattern, key string, all []string) string {
	for _, m := range misspellings {
		if m.shows(pattern) {
			return m.cause + ". " + patternHint
		}
	}
	takesArguments := func(other string) bool { return wordlist.Match(other, pattern+" x") }
	switch {
	// An exact pattern in allow is a narrow choice, but in hold it is a gap.
	case key == keyHold && !strings.Contains(pattern, "*") && !slices.ContainsFunc(all, takesArguments):
		return "matches only that exact command, with no further arguments. " + patternHint
	case key == keyAllow && chained().MatchString(pattern):
		return "spans several commands, but each is matched alone. Write a pattern for each, or the whole line in " + keyAllowExact
	}
	return ""
}

// anyOf compiles its expressions on first use, since most runs of the program need none.
func anyOf(expressions ...string) func() *regexp.Regexp {
	return lazy.Regexp(strings.Join(expressions, "|"))
}

var (
	chained = anyOf(`^[^"']*(&&|\||;)`)
	// foreignSyntax finds the permission rules of other tools, and a command that was pasted with its prompt or quotes.
	foreignSyntax = anyOf(`^\w+\(.+\)\s*\*?$`, `^[$>] `, "^`[^`]+`$", `^'[^']+'$`, `^"[^"]+"$`, `^(regex|glob|prefix):`)
	// taskName finds the commands in which a colon belongs to a name, as in npm run test:*.
	taskName = anyOf(`\b(run|run-script|yarn|pnpm|bun|rake|rails|artisan|console|nx|turbo|task|just|mvnw?|gradlew?|composer|heroku|flask)\b`, `[/@]`, `\s[A-Za-z]:\*$`)
	// regexpSign finds what a regular expression has and a command or a Windows path hardly ever does. It spares .env.* and *.*.
	regexpSign = anyOf(`^\^`, `[^\s]\$$`, `^/.*[^/]/i?$`, `^\(\?i\)`, `(^|\s)[\w-]*\.[*+]`,
		`\\[sSwd][+*]`, `^\\b|\\b($|\s)`, `\([^()]*\|[^()]*\)`, `\[[^\]]+\][+*]`, `\)[?+]`)
	braces = anyOf(`\{[^{}]+,[^{}]+\}`)
	// joint spares "kubectl delete pods,jobs*" and the pipeline "curl * | sh".
	joint       = anyOf(`\*\s*[,;]`, `,\s`, `^[^*]*,[^*]*$`, `\S\|\w`)
	pipedShell  = anyOf(`\|((ba|z)?sh|iex)\b`)
	capitalized = anyOf(`^([A-Z][a-z]+|[A-Z]{2,})\d*\*?$`)
)

// hasTypographicSign finds what word processors and chat programs do to a command.
func hasTypographicSign(pattern string) bool {
	return strings.ContainsAny(pattern, "“”‘’…＊∗‐‑‒–—―−") || strings.ContainsFunc(pattern, text.IsInvisible)
}

func hasForeignSyntax(pattern string) bool {
	return foreignSyntax().MatchString(pattern) || strings.HasSuffix(pattern, ":*") && !taskName().MatchString(pattern)
}

func looksLikeRegexp(pattern string) bool { return regexpSign().MatchString(pattern) }

func joinsPatterns(pattern string) bool {
	if braces().MatchString(pattern) {
		return true
	}
	return !strings.ContainsAny(pattern, `"'`) && joint().MatchString(pattern) && !pipedShell().MatchString(pattern)
}

const (
	properlyCapitalized wordlist.List = "Rscript Rscript* Xvfb Xvfb* Xorg Xorg*"
	// The word after these programs is a subcommand, and never a file's name.
	withSubcommands wordlist.List = `git gh docker podman kubectl helm terraform tofu pulumi npm pnpm yarn pip cargo go
		aws az gcloud firebase vercel fly heroku dotnet systemctl apt brew prisma sudo`
)

// hasCapitalizedName looks at a program's and a subcommand's name, and not at cmdlets, options or arguments.
func hasCapitalizedName(pattern string) bool {
	for field := range strings.FieldsSeq(pattern) {
		if capitalized().MatchString(field) && !properlyCapitalized.Has(field) {
			return true
		}
		if !withSubcommands.Has(field) {
			break
		}
	}
	return false
}
