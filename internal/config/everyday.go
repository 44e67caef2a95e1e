package config

import (
	"slices"
	"strings"

	"yesman/internal/platform/lazy"
)

// Setting is one key with its value, in the form that Set takes.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// everydayKeys may be changed from the review page. They leave out on_attention,
// which runs a program, and the guard's patterns.
var everydayKeys = strings.Fields(`notifications start keep_awake stall_after
	accept.file_reads accept.file_edits accept.urls accept.browser accept.mcp
	undo.enabled undo.keep undo.max_size undo.max_file
	away.always away.retries away.retry_after away.after_quota away.plans away.questions away.reject_after`)

// IsEveryday reports whether [Settings.Everyday] lists a key.
func IsEveryday(key string) bool { return slices.Contains(everydayKeys, key) }

// zeroUnits finds the end of "10m0s" and "168h0m0s".
var zeroUnits = lazy.Regexp(`^(\d+h)0m0s$|^([\dh]+m)0s$`)

// Everyday returns the general values of the settings that need no TOML.
func (s Settings) Everyday() []Setting {
	list := make([]Setting, len(everydayKeys))
	for i, name := range everydayKeys {
		k, _ := findKey(name, wholeApp)
		list[i] = Setting{name, zeroUnits().ReplaceAllString(bareWord(k.field.write(&s)), "$1$2")}
	}
	return list
}

// Written returns a key's own spelling and its value for a workspace, as TOML.
// Both are empty if there is no such key.
func (s Settings) Written(workspace, name string) (key, value string) {
	k, err := findKey(strings.ToLower(strings.TrimSpace(name)), wholeApp)
	if err != nil {
		return "", ""
	}
	s.Workspace = s.For(workspace)
	return k.name, k.field.write(&s)
}
