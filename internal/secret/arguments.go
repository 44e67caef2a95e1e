package secret

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

var programsByName = sync.OnceValue(func() map[string][]*program {
	index := map[string][]*program{}
	for i := range programs {
		for name := range strings.FieldsSeq(programs[i].names) {
			index[name] = append(index[name], &programs[i])
		}
	}
	return index
})

// programSecrets finds the secrets that only the program which takes them gives away.
func programSecrets(text string) []span {
	r := argumentReader{masker{text: text}}
	s := splitter{text: text, end: len(text), take: r.readCommand}
	s.split()
	return r.secrets
}

// argumentReader collects the secrets among the arguments of commands.
type argumentReader struct{ masker }

// readCommand looks for programs anywhere in c, since any word may be a wrapper.
func (r *argumentReader) readCommand(c *command, quote byte) {
	const mostPrograms = 6 // keeps the time linear
	if isAny(c.args[0].text, "grep", "egrep", "rg", "findstr", "select-string", "which", "man") {
		return // A program's name is only text to these.
	}
	r.quote = quote
	met := 0
	for i := 0; i < len(c.args) && met < mostPrograms; i++ {
		uses := programsByName()[programName(c.args[i].text)]
		for _, p := range uses {
			r.readProgram(p, c, c.args[i+1:])
		}
		met += min(len(uses), 1)
	}
	if met == 0 {
		r.readUserAndPassword(c.args)
	}
	if len(c.piped)+len(c.inline) > 0 && slices.ContainsFunc(c.args, readsSecret) {
		r.readInput(c)
	}
	if len(c.piped) == 1 && c.args[0].text == "base64" && !slices.ContainsFunc(c.args, decodes) && !strings.Contains(c.piped[0].text, " ") &&
		r.ifNotWords(c.piped[0].span).found() {
		r.add(c.piped[0], 0) // Secrets are encoded so for Kubernetes and for Basic authentication.
	}
	if printed := printedBy(c); len(printed) == 1 && isSecretFile(c.output.text) && !strings.ContainsAny(printed[0].text, " =") {
		r.add(printed[0], 0)
	}
}

// readsSecret finds the words by which any program says that its input is a secret.
func readsSecret(a argument) bool {
	return hasAnySuffix(a.text, ":secrets:set") || isAny(a.text, "--password-stdin", "--with-token", "--token-stdin", "--with-api-key",
		"login", "signin", "adduser", "unlock", "--unlock", "unlock-keychain", "secret", "secrets", "secretsmanager", "env:set", "variables")
}

func decodes(a argument) bool { return isAny(a.text, "-d", "--decode") }

// readUserAndPassword reads "-u NAME -p PASSWORD" of a program that is not listed.
func (r *argumentReader) readUserAndPassword(args []argument) {
	for i := 1; i+3 < len(args); i++ {
		if !isAny(args[i].text, "-u", "--user", "--username") || args[i+2].text != "-p" {
			continue
		}
		// A port, a process or a path follows -p just as often.
		if value := args[i+3]; strings.Trim(value.text, "0123456789,") != "" && !strings.ContainsAny(value.text, `/\.`) && r.ifNotWords(value.span).found() {
			r.add(value, 0)
		}
	}
}

func programName(word string) string {
	if strings.HasPrefix(word, "/etc/") {
		return "" // /etc/passwd
	}
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
}

// isSecretFile reports whether a file's name says that it holds one secret.
func isSecretFile(path string) bool {
	name := strings.TrimSuffix(strings.TrimPrefix(programName(path), "."), ".txt")
	return name == "pgpass" || !strings.Contains(name, ".") && secrecyOf(name) == secret
}

func (r *argumentReader) readProgram(p *program, c *command, args []argument) {
	args, matches := p.afterVerbs(args)
	if p.wraps {
		args = p.ownOptions(args)
	}
	if !matches || p.needs != "" && !slices.ContainsFunc(args, p.isNeeded) {
		return
	}
	if p.stdin {
		r.readInput(c)
	}
	operands := 0
	for i := 0; i < len(args); i++ {
		switch a := args[i]; {
		case r.readOption(p, args[i:]), has(p.valued, a.text):
			i++
		case isOption(a.text):
		default:
			operands++
			r.readOperand(p, a, operands)
		}
	}
}

// readOption reads a secret that args[0] holds or announces, and reports whether that took the next word.
func (r *argumentReader) readOption(p *program, args []argument) (tookNext bool) {
	a := args[0]
	if len(args) > 1 && (has(p.after, strings.ToLower(a.text)) || p.named && isSecretName(a.text)) {
		next := slices.IndexFunc(args[1:min(len(args), 5)], func(a argument) bool { return !isOption(a.text) && !strings.HasPrefix(a.text, "REG_") })
		if next >= 0 {
			r.add(args[1+next], 0)
		}
		return next == 0
	}
	for _, kind := range [...]struct {
		options string
		read    func(a argument, offset int)
	}{
		{p.options, r.add},
		{p.logins, func(a argument, offset int) { r.addLogin(a, offset, cmp.Or(p.joint, ":")) }},
		{p.cookies, func(a argument, offset int) { r.note(r.cookies(a.start + offset)) }},
	} {
		switch offset, found := p.valueOffset(kind.options, a.text); {
		case found && offset > 0:
			kind.read(a, r.contentOffset(a)+offset)
			return false
		case found && len(args) > 1 && !strings.HasPrefix(args[1].text, "-"):
			kind.read(args[1], 0)
			return true
		}
	}
	for option := range strings.FieldsSeq(p.attached) {
		if strings.HasPrefix(a.text, option) && len(a.text) > len(option) {
			r.add(a, r.contentOffset(a)+len(option))
		}
	}
	return false
}

func (r *argumentReader) readOperand(p *program, a argument, position int) {
	switch {
	case p.pairs:
		r.addLogin(a, 0, "=")
	case p.login && position == 1:
		r.addLogin(a, 0, p.joint)
	// A share, a prompt for the password and a name with its value are no secrets in themselves.
	case position == p.position && !strings.HasPrefix(r.text[a.start:], `\\`) && a.text != "*" && !strings.Contains(strings.TrimRight(a.text, "="), "="):
		r.add(a, 0)
	}
}

// isSecretName judges a name such as github.token, env:API_KEY or pypi-token.pypi.
func isSecretName(name string) bool {
	last := name[strings.LastIndexAny(name, `.:/\`)+1:]
	return !isOption(name) && !strings.ContainsAny(name, "= ") && (secrecyOf(last) == secret || strings.HasPrefix(name, "pypi-token."))
}
