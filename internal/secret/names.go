package secret

import "strings"

// secrecy is what a name says about its value.
type secrecy int

const (
	public   secrecy = iota
	doubtful         // a secret if it looks generated
	likely           // a secret unless it is a count, a mark or a path
	secret
)

// secrecyOf judges the name of a variable, field, header or flag.
func secrecyOf(name string) secrecy {
	if strings.HasPrefix(name, "--no-") || strings.HasPrefix(name, "--with-") {
		return public
	}
	if name == "PASS" || name == "PWD" {
		return likely
	}
	before, last := cutLastWord(strings.TrimRight(name, "0123456789_"))
	_, qualifier := cutLastWord(before)
	isVariable := name == strings.ToUpper(name)
	switch {
	case hasAnySuffix(last, "password", "passwd", "passphrase", "secret", "token", "apikey", "storepass", "keypass", "passcode",
		"secretkey", "accesskey", "authkey", "privatekey", "privkey", "rootpw", "bindpw", "requirepass", "masterauth"),
		isAny(last, "pwd", "pw", "pass", "psk", "mnemonic", "bearer"), isVariable && isPassVariable(last):
		return secret
	case isAny(last, "otp", "totp", "creds", "authorization"), isAny(last, "pin", "auth", "sk") && isVariable,
		isAny(name, "authentication_string", "x-session-id"):
		return likely
	case isAny(last, "key"):
		if isVariable || isAny(qualifier, "api", "access", "secret", "private", "account", "auth", "license",
			"encryption", "signing", "master", "subscription", "app", "client") {
			return secret
		}
		return doubtful
	case isAny(last, "auth", "credential", "credentials", "cookie", "cookies", "pat", "sig", "signature",
		"jwt", "salt", "sessionid", "phpsessid", "jsessionid"):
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

// isPassVariable tells DBPASS and SSHPASS from BYPASS.
func isPassVariable(word string) bool {
	owner, found := strings.CutSuffix(word, "PASS")
	return found && !isAny(owner, "by", "com", "encom", "sur", "tres", "over", "under", "ask", "no", "low", "high", "band", "multi", "one", "first", "last", "all", "x")
}

// isQueryKey reports whether a parameter of a URL holds a key under a name that says less elsewhere.
func isQueryKey(name string) bool {
	return secrecyOf(name) != public || isAny(name, "appid", "app_id", "appkey", "code", "ak", "sas", "sid", "session", "ticket", "hmac")
}
