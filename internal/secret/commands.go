package secret

import "strings"

// argument is one word of a command.
type argument struct {
	span
	text string // without the quotes around it
}

// command is the words between two separators, in whichever shell.
type command struct {
	args   []argument
	piped  []argument // the words that an echo sends to its standard input
	inline []argument // the same from a here-string or a here-document
	output argument   // the file that it writes to
}

// splitter cuts text into commands. It is no parser: it must do for three
// shells, for badly quoted text, and for commands inside a sentence.
type splitter struct {
	text    string
	at, end int
	depth   int
	quote   byte // the quote around the part that is being split, or 0
	take    func(c *command, quote byte)

	current  command
	printed  []argument // what the latest echoes print
	inGroup  bool       // as in (echo a; echo a) | passwd
	redirect string
}

// maxDepth is how many quotes deep a command is looked for, as in ssh host "sh -c '…'".
const maxDepth = 3

func (s *splitter) split() {
	for s.at < s.end {
		rest := s.text[s.at:s.end]
		switch c := rest[0]; {
		case isBlank(c) || c == '\r':
			s.at++
		case continuesLine(rest):
			s.at += strings.IndexByte(rest, '\n') + 1
		case c == '<' || c == '>':
			start := s.at
			s.at = min(skip(s.text, s.at, func(c byte) bool { return c == '<' || c == '>' }), s.end)
			s.redirect = s.text[start:s.at]
		case strings.HasPrefix(rest, "||"):
			s.at += 2
			s.endCommand(';')
		case endsCommand(c):
			s.at++
			s.endCommand(c)
		default:
			s.addWord()
		}
	}
	s.endCommand(';')
}

func endsCommand(c byte) bool { return isSeparator(c) || c == '\n' || c == '(' || c == ')' || c == '`' }

func continuesLine(rest string) bool {
	return strings.IndexByte("\\`^", rest[0]) >= 0 && (strings.HasPrefix(rest[1:], "\n") || strings.HasPrefix(rest[1:], "\r\n"))
}

func (s *splitter) endCommand(separator byte) {
	c := s.current
	s.redirect = ""
	if len(c.args) > 0 {
		s.take(&c, s.quote)
		s.current = command{args: c.args[:0]}
		switch printed := printedBy(&c); {
		case s.inGroup:
			s.printed = append(s.printed, printed...)
		case len(printed) > 0 || !isAny(c.args[0].text, "base64", "tr", "cat"):
			s.printed = append([]argument(nil), printed...)
		}
	}
	switch separator {
	case '(':
		s.inGroup, s.printed = true, nil
	case ')':
		s.inGroup = false
	case '|':
		s.current.piped, s.inGroup = s.printed, false
	default:
		if !s.inGroup {
			s.printed = nil
		}
	}
}

// printedBy returns the words that c prints, if it does nothing else.
func printedBy(c *command) []argument {
	args := c.args
	for i, a := range args {
		if isAny(a.text, "echo", "printf", "yes", "write-output", "/bin/echo") {
			args = args[i+1:]
			for len(args) > 0 && isAny(args[0].text, "-n", "-e", "-ne", "-en", "--") {
				args = args[1:]
			}
			if a.text == "printf" && len(args) > 1 {
				return args[1:]
			}
			return args
		}
	}
	if len(args) == 1 && args[0].end-args[0].start > len(args[0].text) {
		return args // PowerShell prints a string that stands alone.
	}
	return nil
}

func (s *splitter) addWord() {
	start := s.at
	for s.at < s.end && !s.endsWord() {
		s.at = s.pastQuoted()
	}
	s.at = max(s.at, start+1)
	word := argument{span{start, s.at}, strings.Trim(s.text[start:s.at], `"'\`)}
	switch s.redirect {
	case "":
		s.current.args = append(s.current.args, word)
	case "<<<":
		s.current.inline = []argument{word}
	case "<<":
		s.current.inline = s.hereDocument(strings.TrimLeft(word.text, `-"'`))
	case ">", ">>":
		s.current.output = word
	}
	s.redirect = ""
}

func (s *splitter) endsWord() bool {
	c := s.text[s.at]
	return c <= ' ' || c == '<' || c == '>' || endsCommand(c) || continuesLine(s.text[s.at:s.end])
}

// pastQuoted steps over one byte, or over a quoted part, which it splits in turn.
func (s *splitter) pastQuoted() int {
	quote := s.text[s.at : s.at+1]
	if strings.HasPrefix(s.text[s.at:s.end], `\"`) {
		quote = `\"`
	} else if !isQuote(quote[0]) {
		return s.at + 1
	}
	from := s.at + len(quote)
	end, closed := closingQuote(s.text[:s.end], from, quote)
	if !closed {
		return from
	}
	if s.depth < maxDepth && strings.ContainsAny(s.text[from:end], " \t") {
		inner := splitter{text: s.text, at: from, end: end, depth: s.depth + 1, quote: quote[len(quote)-1], take: s.take}
		inner.split()
	}
	return end + len(quote)
}

// hereDocument returns the lines of one that starts on the next line, if they
// are few and each is one word.
func (s *splitter) hereDocument(delimiter string) []argument {
	const mostLines, reach = 3, 400
	first, body, _ := strings.Cut(s.text[s.at:min(s.at+reach, s.end)], "\n")
	at := s.at + len(first) + 1
	var lines []argument
	for line := range strings.Lines(body) {
		word := strings.TrimRight(line, "\r\n")
		if word == delimiter {
			return lines
		}
		if len(lines) == mostLines || strings.ContainsAny(word, " \t;&|") {
			break
		}
		lines, at = append(lines, argument{span{at, at + len(word)}, word}), at+len(line)
	}
	return nil
}
