package config

import (
	"regexp"
	"strings"

	"yesman/internal/platform/paths"
)

// pattern is the path of a [[workspace]] block. In it * stands for any text,
// separators included, and ? for one character; [*] and [?] stand for those
// signs themselves. Other brackets are plain, as in the common folder name [id].
type pattern struct {
	text     string
	literal  string         // the folder's key, if the pattern has no wildcard
	wildcard *regexp.Regexp // otherwise, what matches the keys
}

var (
	escapeWildcards   = strings.NewReplacer("*", "[*]", "?", "[?]")
	unescapeWildcards = strings.NewReplacer("[*]", "*", "[?]", "?")
	// quotedToRegexp works on the output of regexp.QuoteMeta.
	quotedToRegexp = strings.NewReplacer(`\[\*\]`, `\*`, `\[\?\]`, `\?`, `\*`, `.*`, `\?`, `.`)
)

func compilePattern(text string) (pattern, error) {
	folderKey, flags := paths.Key(text), "(?s)"
	if strings.HasPrefix(text, "*") {
		// Nothing tells which system's paths are meant, so match those of any.
		folderKey, flags = strings.ReplaceAll(folderKey, `\`, "/"), "(?is)"
	}
	literal := unescapeWildcards.Replace(folderKey)
	if escapeWildcards.Replace(literal) == folderKey {
		return pattern{text: text, literal: literal}, nil
	}
	wildcard, err := regexp.Compile(flags + "^" + quotedToRegexp.Replace(regexp.QuoteMeta(folderKey)) + "$")
	return pattern{text: text, wildcard: wildcard}, err
}

// matches takes a result of paths.Key.
func (p pattern) matches(folderKey string) bool {
	if p.wildcard != nil {
		return p.wildcard.MatchString(folderKey)
	}
	return p.literal == folderKey
}

// name is the folder itself, or else the pattern as it is written.
func (p pattern) name() string {
	if p.wildcard != nil {
		return p.text
	}
	return unescapeWildcards.Replace(p.text)
}
