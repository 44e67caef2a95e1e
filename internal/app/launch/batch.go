package launch

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const batchHint = "reword it, or install the agent as an .exe"

var (
	plainBatchWord     = regexp.MustCompile(`^[\w./:-]+$`)
	slashesBeforeQuote = regexp.MustCompile(`(\\*)"`)
	slashesAtEnd       = regexp.MustCompile(`(\\+)$`)
)

// batchCommandLine returns the command line with which cmd.exe runs a batch file,
// such as npm's shims, so that the program behind it gets args unchanged. It
// refuses arguments that cmd would cut short, change or partly run.
func batchCommandLine(script string, args []string) (string, error) {
	words := []string{`"` + script + `"`}
	for _, arg := range args {
		words = append(words, quoteBatchWord(arg))
	}
	line := strings.Join(words, " ")
	if strings.ContainsAny(line, "\r\n") {
		return "", errors.New("a .cmd file cannot take an argument with a line break; " + batchHint)
	}
	// cmd expands %NAME% even in quotes, and has no escape for it on a command line.
	if strings.Count(line, "%") > 1 {
		return "", errors.New("a .cmd file cannot take two percent signs, which would name a variable; " + batchHint)
	}
	// cmd knows no \" and takes every quote for the start or end of quoted text.
	for i, part := range strings.Split(line, `"`) {
		if at := strings.IndexAny(part, "&|<>^()"); i%2 == 0 && at >= 0 {
			return "", fmt.Errorf("a .cmd file cannot safely take %q after a double quote in an argument; %s", part[at], batchHint)
		}
	}
	return `cmd.exe /d /v:off /s /c "` + line + `"`, nil
}

// quoteBatchWord follows the C runtime's rules, by which the agent will split its command line.
func quoteBatchWord(word string) string {
	if plainBatchWord.MatchString(word) {
		return word
	}
	word = slashesBeforeQuote.ReplaceAllString(word, `$1$1\"`)
	return `"` + slashesAtEnd.ReplaceAllString(word, `$1$1`) + `"`
}
