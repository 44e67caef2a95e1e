package display

import "strings"

// secrecy is what a name says about its value.
type secrecy int

const (
	public   secrecy = iota
	doubtful         // a secret if it looks generated
	secret
)

// secrecyOf judges the name of a variable, field, header or flag.
func secrecyOf(name string) secrecy {
	if strings.HasPrefix(name, "--no-") || strings.HasPrefix(name, "--with-") || name == "PWD" {
		return public
	}
	before, last := cutLastWord(strings.TrimRight(name, "0123456789_"))
	_, qualifier := cutLastWord(before)
	isVariable := name == strings.ToUpper(name)
	switch {
	case hasAnySuffix(last, "password", "passwd", "passphrase", "secret", "token", "apikey", "storepass", "keypass"),
		isAny(last, "pwd", "pw"), isAny(last, "pass") && name != "PASS", name == "SSHPASS":
		return secret
	case isAny(last, "key"):
		if isVariable || isAny(qualifier, "api", "access", "secret", "private", "account", "auth", "license",
			"encryption", "signing", "master", "subscription", "app", "client") {
			return secret
		}
		return doubtful
	case isAny(last, "auth", "authorization", "credential", "credentials", "cookie", "pat", "sig", "signature"):
		return doubtful
	case isVariable && holdsSecretWord(before) && !isAny(last, "file", "path", "dir", "url", "uri", "name", "id",
		"limit", "count", "length", "ttl", "type", "store", "header", "endpoint"):
		return secret // SECRET_KEY_BASE, GITHUB_TOKEN_READONLY
	}
	return public
}

// cutLastWord splits a name in snake, kebab or camel case.
func cutLastWord(name string) (before, last string) {
	start := len(name)
	for start > 0 && isAlnum(name[start-1]) {
		start--
		if isUpper(name[start]) && start > 0 && isLower(name[start-1]) {
			break
		}
	}
	return strings.TrimRight(name[:start], "_-"), name[start:]
}

func holdsSecretWord(variable string) bool {
	for word := range strings.SplitSeq(variable, "_") {
		if isAny(word, "secret", "password", "token") {
			return true
		}
	}
	return strings.Contains(variable, "API_KEY")
}

func hasAnySuffix(word string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if len(word) >= len(suffix) && strings.EqualFold(word[len(word)-len(suffix):], suffix) {
			return true
		}
	}
	return false
}

// attachedP is MySQL's -p, whose password follows with no space.
const attachedP = "-pPASSWORD"

// passwordFlagOf returns the short flag by which a program takes a password, or "".
func passwordFlagOf(program, previous string) string {
	switch program {
	case "curl":
		return "-u"
	case "mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump", "7z":
		return attachedP
	case "sshpass", "mongo", "mongosh", "mongodump", "mongorestore":
		return "-p"
	case "login":
		if isAny(previous, "docker", "podman", "az", "oc", "registry") {
			return "-p"
		}
	case "redis-cli":
		return "-a"
	case "sqlcmd", "bcp":
		return "-P"
	}
	return ""
}

// tokenPrefixes start the keys of well-known services. Longer ones come first.
var tokenPrefixes = []string{
	"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-",
	"sk-ant-", "sk-proj-", "sk-", "gsk_", "xai-", "hf_", "r8_", "pplx-",
	"sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "shpat_",
	"xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xapp-",
	"AKIA", "ASIA", "AIza", "GOCSPX-", "ya29.", "SG.",
	"npm_", "pypi-", "dckr_pat_", "dop_v1_", "sbp_", "sb_secret_", "hvs.", "tskey-", "lin_api_", "ntn_",
	"AGE-SECRET-KEY-", "eyJ", // the last is a JSON web token
}

var prefixesByInitial = func() (index [256][]string) {
	for _, prefix := range tokenPrefixes {
		index[prefix[0]] = append(index[prefix[0]], prefix)
	}
	return index
}()

// knownToken reads the key that starts at the word text[start:end], less its prefix.
func knownToken(text string, start, end int) span {
	const shortest = 16
	for _, prefix := range prefixesByInitial[text[start]] {
		if !strings.HasPrefix(text[start:], prefix) {
			continue
		}
		from := start + len(prefix)
		if prefix == "eyJ" || strings.HasSuffix(prefix, ".") {
			end = pastDottedParts(text, from)
		}
		if end-from >= shortest && !readsAsWords(text[from:end]) {
			return span{from, end}
		}
	}
	return span{}
}

// pastDottedParts skips the parts of a token, of which an encrypted web token has the most.
func pastDottedParts(text string, at int) int {
	const mostParts = 5
	at = skip(text, at, isWordByte)
	for part := 1; part < mostParts && at+1 < len(text) && text[at] == '.' && isWordByte(text[at+1]); part++ {
		at = skip(text, at+1, isWordByte)
	}
	return at
}

// readsAsWords tells npm_config_cache_folder and ASIA_PACIFIC_SOUTHEAST from a key.
func readsAsWords(name string) bool {
	const longestWord = 15
	letters := 0
	for i := range len(name) {
		letters++
		if !isAlnum(name[i]) {
			letters = 0
		}
		if letters > longestWord || isDigit(name[i]) && i > 0 && isAlnum(name[i-1]) {
			return false
		}
	}
	return true
}
