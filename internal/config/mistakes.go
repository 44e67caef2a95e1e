package config

import (
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"

	"yesman/internal/platform/lazy"
)

// mistake is a way in which people break TOML by hand, and what to tell them.
type mistake struct{ pattern, message string }

const (
	saveAsUTF8   = "save the file with the encoding UTF-8"
	unquotedItem = `each item of a list needs quotes and a comma after it, as in ["terraform apply*", "git push*"]`
	curlyQuotes  = `the line has curly quotes; use straight ones (" or ')`
	unclosedList = "the list is incomplete: its closing ] is missing"
	afterKey     = `^\s*[\w.-]+\s*`
)

// lineMistakes are looked for first, in the line as it is.
var lineMistakes = []mistake{
	{`\x00`, "the line has zero bytes, as UTF-16 without a byte order mark does; " + saveAsUTF8},
	{`[\x{FFFD}\x{0A0D}]`, "the file mixes encodings, as after adding to it with >>; type this line again and " + saveAsUTF8},
	{`\r.`, "a line ends in a lone carriage return; save the file with LF or CRLF line ends"},
	{`^\{\\rtf|^PK\x03`, "this is a rich text or Word document; save the settings as plain text"},
	{`\x{FEFF}|^ï»¿`, "the line has a byte order mark, as when two files were joined; type it again"},
	{`[\x01-\x08\x0B\x0C\x0E-\x1F\x7F]`, "the line has an invisible control character, such as Ctrl+Z; type it again"},
	{"^\\s*(```|~~~)|^toml\\s*$", "this line belongs to a Markdown code fence, not to the settings; delete it, and the closing one"},
	{`^(<{7}|={7}|>{7})`, "this is the marker of a merge conflict; keep one side and delete the markers"},
	{`^\s*(//|/\*|\*/|;|--\s|<!--|::|(?i:rem\s))`, "a comment starts with #, not with //, /* or ;"},
	{`"[^"“]*”\s*[,\]]?\s*$`, curlyQuotes},
	{`&(quot|#34|#39);`, "the line has HTML's spelling of quotes; write them as \" or '"},
}

// signMistakes are looked for in the line without its comment, in which each
// whole string is "" and each string without an end is ".
var signMistakes = []mistake{
	{`[\x{A0}\x{2000}-\x{200F}\x{202F}\x{2060}\x{3000}]`, "the line has a no-break or other unusual space, so type it again with plain ones"},
	{`[“”‘’„«»″´]`, curlyQuotes},
	{`[\x{FF01}-\x{FF5E}、。]`, "the line has a full-width sign; type =, commas, quotes and brackets in their plain forms"},
	{"`", `backticks do not quote text here; use " or '`},
	{`(^|[\s\]"])(//|/\*)|\w//\s|;\s*\w[^=]*$`, "a comment starts with #, not with //, /* or ;"},
	{`^\s*(\{|""\s*:)`, "the settings are TOML, not JSON; write key = value, without braces"},
	{`=\s*\d{1,3}([, ]\d{3})+\s*$|=\s*\d+"`, "write the number without a thousands separator, as in 1000"},
	{`""[^\s,\]})";]`, `a quote inside the text ends it early; put text that holds " in single quotes, and text that holds ' in double quotes`},
	{`(^|[^"])"\s*$`, "a closing quote is missing; text must start and end with the same kind of quote, on one line"},
	{`""\s*;?\s*""`, "a comma is missing between two items of a list"},
	{`,\s*,|\[\s*,`, "the list has a comma too many"},
}

// shapeMistakes are looked for like signMistakes, in a line that does not continue a list.
var shapeMistakes = []mistake{
	{afterKey + `:`, "write key = value, with an equals sign and no colon, and a section as [guard]"},
	{`^\s*[-*•]\s+"|^\s*[-*•]\s[^=]*$`, `a list stands in square brackets, as in hold = ["one", "two"], not in lines that start with -`},
	{`^\s*([+>]|\d+[\s:.|]|[-*•]\s)[^=]*=|^\s*[+>]\s*[\[#]`, "the line starts with a mark from a diff, a quotation or a numbered listing; delete that"},
	{afterKey + `(==|=>|\+=)`, "write key = value, with one equals sign"},
	{afterKey + `=\s*$`, "the value is missing; it must start on the same line as its key"},
	{`=\s*\d+,\d+\s*$`, "write a whole number, without a comma"},
	{`=\s*0\d+\s*$`, "write the number without a leading zero"},
	{`=\s*(@?\(|""\s*,\s*"|\{\s*""\s*[,}])`, `a list needs square brackets, as in ["one", "two"]`},
	{`=[^\[{]*[,;]\s*$|\]\s*[,;]\s*$`, "delete the comma or semicolon at the end of the line"},
	{`^[^{]*=\s*(""|\w+|\[.*\])[\s,;]+[\w.]+\s*=|^\s*\[+[\w.]+\]+\s*[\w.]+\s*=`, "each setting and each [section] needs a line of its own"},
	{`^\s*(\[[\w. ]*|\[\[[\w. ]*\]?|\[[\w. ]*\]\]|\[[\w.]+ [^\]]*\]|\[\[\w+[ :][^\]]*\]\])\s*$`, "a section's line is its name alone in matching brackets, as in [guard] or [[workspace]]"},
	{`=\s*\[[^\]]*[^\s",\[\]]`, unquotedItem},
	{`^\s*[A-Za-z][\w.]*( +\w+)+\s*=`, "a key has no spaces; join its words with _, as in keep_awake"},
	{`=\s*(""|\d+|true|false|\[.*\])\s+\S`, "something follows the value; a comment starts with #, and a unit goes inside the quotes, as in \"10m\""},
	{`=\s*[^\s"\[{]`, `cannot read the value; text and times need quotes, as in "off" or "500ms", and a switch is true or false`},
	{`^\s*\]`, "this ] closes no list"},
	{`^\s*""[^=]*$`, "this text belongs to no key; put it inside the square brackets of its list"},
	{`^[^=\[]*$`, "the line has no equals sign; write key = value, or start a comment with #"},
}

var (
	skipped         = lazy.Regexp(stringOrComment)
	quotedBackslash = lazy.Regexp(`"[^"]*\\([^"]|"\s*[,\]]?\s*$)`)
	endsList        = lazy.Regexp(`^\s*($|\[|[\w.-]+\s*=)`)
)

// explainSyntax names the cause of the parser's error at offset, where it can.
func explainSyntax(text []byte, offset int, message string) error {
	doc := document{text: text}
	start := doc.lineStart(offset)
	line := strings.TrimSuffix(string(text[start:doc.lineEnd(offset)]), "\n")
	if !utf8.ValidString(line) && !strings.Contains(line, "\x00") {
		return fault{offset, "the text is not UTF-8; " + saveAsUTF8}
	}
	if cause := firstMistake(lineMistakes, line); cause != "" {
		return fault{offset, cause}
	}
	if quotedBackslash().MatchString(line) && (strings.Contains(message, "escape") || strings.Contains(message, "string") ||
		strings.Contains(message, "hex") || strings.Contains(message, "unicode")) {
		return fault{offset, message + ": " + backslashHint}
	}
	code, above := withoutStrings(line), withoutStrings(string(text[:start]))
	cause := firstMistake(signMistakes, code)
	if cause == "" && isListOpen(above) {
		cause = mistakeInList(above, code)
	}
	if cause == "" {
		cause = firstMistake(shapeMistakes, code)
	}
	if cause == "" && isListOpen(code) {
		cause = unclosedList
	}
	return fault{offset, cmp.Or(cause, message)}
}

func isListOpen(code string) bool { return strings.Count(code, "[") > strings.Count(code, "]") }

// mistakeInList explains a line of a list that began in the code above it.
func mistakeInList(above, code string) string {
	above, code = strings.TrimSpace(above), strings.TrimSpace(code)
	switch {
	case endsList().MatchString(code):
		return "the list above this line has no closing ]"
	case strings.HasSuffix(above, `"`) && strings.HasPrefix(code, `"`):
		return "a comma is missing after the item above this line"
	case strings.Trim(code, `",] `) == "" && isListOpen(above+code):
		return unclosedList
	}
	return unquotedItem
}

// firstMistake compiles its patterns only when there is an error to explain.
func firstMistake(mistakes []mistake, text string) string {
	for _, m := range mistakes {
		if regexp.MustCompile(m.pattern).MatchString(text) {
			return m.message
		}
	}
	return ""
}

// withoutStrings drops comments, and leaves "" of a whole string and " of one without an end.
func withoutStrings(text string) string {
	return skipped().ReplaceAllStringFunc(text, func(match string) string {
		switch {
		case match[0] == '#':
			return ""
		case len(match) > 1 && match[len(match)-1] == match[0]:
			return `""`
		}
		return `"`
	})
}
