package secret

import (
	"regexp"
	"strings"
	"sync"

	"yesman/internal/platform/lazy"
)

// The parts of a phrase. Its one group is the secret.
const (
	// opening takes in a quote that was escaped or doubled for the shell around it.
	opening     = `[NE]?(?:\\?['"])+`
	inQuotes    = opening + `([^\s'"\\][^'"\\\n]*)\\?['"]`
	bareWord    = "([^\\s'\"\\\\;&|<>`(),]+)"
	eitherForm  = `(?:` + opening + `)?` + bareWord
	secondInput = `\(\s*\\?['"][^'"\n]*['"]\s*,\s*` + inQuotes
)

// phrases are the ways in which SQL and other small languages give a password,
// by the word that they start with.
var phrases = map[string][]string{
	"identified": {
		`\s+(?:with\s+\S+\s+)?(?:by|as)\s+(?:password\s+)?` + inQuotes,
		`(?-i:\s+BY +)` + bareWord,
	},
	"alter create": {
		`\s+(?:user|role|login|subscription|master key)\b[^;]*?\bpassword\s*=?\s*` + inQuotes,
		`\s+user\s+\S+\s+identified\s+by +` + bareWord,
	},
	"sp_password":      {`\s+\S+,\s*` + inQuotes},
	"setuser":          {`\s+\S+[\w ]*\s[\\'"]>` + bareWord},
	"assword password": {`:? ?\\?"[;\s{]*send\s+(?:--\s+)?\\?"` + bareWord},
	"hooks":            {`\.slack\.com/services/([\w/]+)`},
	"encrypted":        {`\s+password\s+` + inQuotes},
	"set":              {`\s+password\s+(?:for\s+\S+\s*=|to|=|from\s+\S+\s+to)\s*` + inQuotes},
	"pragma":           {`\s+(?:re)?key\s*=\s*` + inQuotes},
	"password crypt set_password make_password hashpw generate_password_hash": {`\(\s*b?` + inQuotes},
	"auth": {`\s*=?\s*` + secondInput},
	"networkcredential changeuserpassword httpbasicauth setbasicauth login": {secondInput},
	"machine":                          {`\s+\S+\s+login\s+\S+\s+password +` + bareWord},
	"requirepass masterauth":           {` +` + eitherForm},
	"pass":                             {`:` + bareWord + `(?:\s+-|['"]?\s*$)`},
	"-passin -passout -pass -password": {`\s+['"]?pass:` + bareWord},
	"wifi-sec":                         {`\.psk +` + inQuotes, `\.psk +` + bareWord},
}

// phrasesByWord is compiled on first use, which spares most commands of the program that time.
var phrasesByWord = sync.OnceValue(func() map[string][]*regexp.Regexp {
	index := map[string][]*regexp.Regexp{}
	for words, patterns := range phrases {
		for _, pattern := range patterns {
			compiled := regexp.MustCompile(`(?i)^` + pattern)
			for word := range strings.FieldsSeq(words) {
				index[word] = append(index[word], compiled)
			}
		}
	}
	return index
})

// phrase reads the secret of a phrase that starts with the word just read.
func (m *masker) phrase(word string, start int) span {
	const longest = 300
	rest := m.text[m.at:min(m.at+longest, len(m.text))]
	if m.byteAt(m.at) == ':' && isDigit(word[len(word)-1]) {
		return m.captured(botToken(), start, m.text[start:min(start+longest, len(m.text))])
	}
	if isAny(word, "into") {
		return m.insertedPassword(rest)
	}
	for _, pattern := range phrasesByWord()[strings.ToLower(word)] {
		if secret := m.captured(pattern, m.at, rest); secret.found() {
			return secret
		}
	}
	return span{}
}

var (
	insertion = lazy.Regexp(`(?i)^\s+\S+?\s*\(([^()]+)\)\s*values\s*\(`)
	sqlValue  = lazy.Regexp(`^\s*(?:'[^']*'|\w*\([^()]*\)|[^,()']*)\s*,`)
	sqlText   = lazy.Regexp(`^\s*` + inQuotes)
)

// insertedPassword reads the value that an INSERT gives to a secret column.
func (m *masker) insertedPassword(statement string) span {
	head := insertion().FindStringSubmatch(statement)
	if head == nil {
		return span{}
	}
	at := len(head[0])
	for column := range strings.SplitSeq(head[1], ",") {
		if secrecyOf(strings.Trim(column, " \n`\"\\[]")) == secret {
			return m.captured(sqlText(), m.at+at, statement[at:])
		}
		skipped := sqlValue().FindString(statement[at:])
		if skipped == "" {
			break
		}
		at += len(skipped)
	}
	return span{}
}

// captured returns the group of pattern in part, which starts at offset, if that is a literal.
func (m *masker) captured(pattern *regexp.Regexp, offset int, part string) span {
	match := pattern.FindStringSubmatchIndex(part)
	if match == nil {
		return span{}
	}
	// A $ at the end starts a substitution.
	if literal := part[match[2]:match[3]]; mayHoldCommand(literal) || strings.HasSuffix(literal, "$") && m.byteAt(offset+match[3]) == '(' {
		return span{}
	}
	return m.ifLiteral(span{offset + match[2], offset + match[3]})
}

var (
	botToken = lazy.Regexp(`^(?:bot)?\d{6,12}:([\w-]{30,})`)
	// secretAddress finds the addresses whose path is all that it takes to post or to pay.
	secretAddress = lazy.Regexp(`(?i)^(?:` + strings.Join([]string{
		`hooks\.slack(?:-gov)?\.com/\w+/`,
		`(?:\w+\.)?discord(?:app)?\.com/api/(?:v\d+/)?webhooks/\d+/`,
		`api\.telegram\.org/(?:file/)?bot\d+:`,
		`[\w.-]*\.office(?:365)?\.com/webhook\w*/`,
		`hooks\.zapier\.com/hooks/catch/`,
		`hook\.[\w.]*(?:make|integromat)\.com/`,
		`maker\.ifttt\.com/[\w/]*with/key/`,
		`open\.(?:feishu\.cn|larksuite\.com)/open-apis/bot/v2/hook/`,
		`v6\.exchangerate-api\.com/v6/|api\.day\.app/|sctapi\.ftqq\.com/`,
		`api\.netlify\.com/build_hooks/`,
		`api\.vercel\.com/v1/integrations/deploy/`,
		`api\.cloudflare\.com/client/v4/pages/webhooks/deploy_hooks/`,
		`events\.pagerduty\.com/integration/`,
		`[\w-]+\.infura\.io/(?:ws/)?v3/`,
		`[\w.-]+\.alchemy(?:api)?\.(?:com|io)/v2/`,
		`(?:hc-ping\.com|ntfy\.sh|webhook\.site)/`,
	}, "|") + `)([\w@/-]*[\w-])`)
	// hookAddress finds the same on a server of one's own, where only a generated part gives it away.
	hookAddress = lazy.Regexp(`(?i)^[^/]+/(?:[\w/-]*/)?(?:web)?hooks?/(?:[\w-]{1,19}/)*([\w-]{20,})`)
)

// urlPath reads the secret part of a webhook's or a bot's address.
func (m *masker) urlPath(from int) span {
	end := from
	for end < len(m.text) && m.text[end] > ' ' && !isQuote(m.text[end]) && !strings.HasPrefix(m.text[end:], "://") {
		end++
	}
	address := m.text[from:end]
	if !strings.Contains(address, "/") {
		return span{}
	}
	secret := m.captured(secretAddress(), from, address)
	if method := strings.IndexByte(m.text[secret.start:secret.end], '/'); method > 0 && m.byteAt(secret.start-1) == ':' {
		secret.end = secret.start + method // What follows a bot's token is the call.
	}
	if secret.found() {
		return secret
	}
	return m.ifRandom(m.captured(hookAddress(), from, address))
}
