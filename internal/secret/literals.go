package secret

import (
	"slices"
	"strings"

	"yesman/internal/platform/lazy"
)

// readInput hides what is sent to c, unless a shell might run that.
func (r *argumentReader) readInput(c *command) {
	runsInput := isAny(c.args[len(c.args)-1].text, "sh", "bash", "zsh", "su", "-s", "-i")
	for _, a := range slices.Concat(c.piped, c.inline) {
		switch {
		case runsInput && (len(c.piped) > 1 || strings.Contains(a.text, " ")), isAny(a.text, "y", "yes", "n"):
		case slices.ContainsFunc(c.args[:min(len(c.args), 4)], func(a argument) bool { return a.text == "chpasswd" }) && strings.Contains(a.text, ":"):
			r.addLogin(a, 0, ":")
		default:
			r.add(a, 0)
		}
	}
	c.piped, c.inline = nil, nil
}

// notLiteral finds standard input, the start of a substitution, a file to read, and a container's ports.
var notLiteral = lazy.Regexp(`^([-$]$|@[\w./~-]+$|fileb?://|[\d.:]+:\d+$)`)

// add hides the value that starts offset bytes into a.
func (r *argumentReader) add(a argument, offset int) {
	// In a shell without that way to continue a line, the word would be a command.
	if offset == 0 && r.byteAt(a.start-1) == '\n' && r.byteAt(a.end) == ' ' {
		return
	}
	var value span
	if quote := r.byteAt(a.start); offset > 0 && isQuote(quote) && r.byteAt(a.end-1) == quote && a.start+offset < a.end {
		value = r.ifLiteral(r.quoted(a.start+offset, string(quote)))
	} else {
		value, _ = r.value(a.start+offset, false)
	}
	if value.end <= a.end && !notLiteral().MatchString(r.head(value)) {
		r.note(value)
	}
}

// addLogin hides what follows the joint in user:password. It hides the user too
// where that is a key, as in KEY: and KEY:x.
func (r *argumentReader) addLogin(a argument, offset int, joint string) {
	const shortestKey = 7
	user := span{a.start + offset, a.end}
	user.start = skip(r.text[:a.end], user.start, func(c byte) bool { return isQuote(c) || c == '\\' })
	at := strings.Index(r.text[user.start:a.end], joint)
	if at < 0 || at == 1 && r.byteAt(user.start+2) == '\\' {
		return // It has no password, or is a Windows path.
	}
	user.end = user.start + at
	password := strings.Trim(r.text[user.end+1:a.end], `"'\`)
	if joint == ":" && isAny(password, "", "x", "x-oauth-basic", "api_token") {
		if name := r.text[user.start:user.end]; !mayHoldCommand(name) && len(name) >= shortestKey {
			r.note(r.ifLiteral(user))
		}
		return
	}
	if offset > 0 && user.start > a.start+offset {
		a.start += offset // The quote opens after the option.
	}
	r.add(a, user.end+1-a.start)
}

func (r *argumentReader) note(secret span) {
	if secret.found() {
		r.secrets = append(r.secrets, secret)
	}
}

// contentOffset is how many bytes of quotes stand before the text of a.
func (r *argumentReader) contentOffset(a argument) int {
	return a.end - a.start - len(strings.TrimLeft(r.text[a.start:a.end], `"'\`))
}
