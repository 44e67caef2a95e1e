package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"yesman/internal/guard"
	"yesman/internal/launch"
)

// The keys that the app itself writes.
const (
	keyNotifications = "notifications"
	keyLaunch        = "launch"
	keyKeepAwake     = "keep_awake"
	keyAllowExact    = "guard.allow_exact"
	keyPath          = "path" // only in a [[workspace]] block
)

// A shorter poll keeps a core busy; a longer one looks like a stalled app.
const minPoll, maxPoll = 50 * time.Millisecond, time.Minute

// key is one setting, under its dotted name.
type key struct {
	name  string
	field field
}

// appKeys hold for the whole app.
var appKeys = []*key{
	{keyNotifications, bind(oneOf(NotifyEach, NotifyAttention, NotifyOff), func(s *Settings) *Notifications { return &s.Notifications })},
	{"poll_interval", bind(duration(minPoll, maxPoll), func(s *Settings) *time.Duration { return &s.PollInterval })},
	{keyLaunch, bind(oneOf(launch.Off, launch.Auto, launch.Bypass), func(s *Settings) *launch.Mode { return &s.Launch })},
	{keyKeepAwake, bind(boolean, func(s *Settings) *bool { return &s.KeepAwake })},
	{"on_attention", bind(program, func(s *Settings) *[]string { return &s.OnAttention })},
}

// workspaceKeys may also stand in a [[workspace]] block.
var workspaceKeys = []*key{
	{"start", bind(startsPaused, func(s *Settings) *bool { return &s.StartPaused })},
	{"guard.enabled", bind(boolean, func(s *Settings) *bool { return &s.Guard.Enabled })},
	{"guard.disable", bind(listOf(oneOf(guard.Rules()...)), func(s *Settings) *[]guard.Rule { return &s.Guard.Policy.Disable })},
	{"guard.enable", bind(listOf(oneOf(guard.Rules()...)), func(s *Settings) *[]guard.Rule { return &s.Guard.Policy.Enable })},
	{"guard.allow", bind(listOf(oneLine), func(s *Settings) *[]string { return &s.Guard.Policy.Allow })},
	{keyAllowExact, bind(listOf(anyText), func(s *Settings) *[]string { return &s.Guard.Policy.AllowExact })},
	{"guard.hold", bind(listOf(oneLine), func(s *Settings) *[]string { return &s.Guard.Policy.Hold })},
	{"guard.also_inside", bind(listOf(fullPath), func(s *Settings) *[]string { return &s.Guard.AlsoInside })},
	{"guard.reject_after", bind(duration(0, 30*24*time.Hour), func(s *Settings) *time.Duration { return &s.Guard.RejectAfter })},
	{"guard.repeat_limit", bind(limit, func(s *Settings) *int { return &s.Guard.RepeatLimit })},
	{"guard.turn_limit", bind(limit, func(s *Settings) *int { return &s.Guard.TurnLimit })},
	{"accept.file_reads", bind(boolean, func(s *Settings) *bool { return &s.Accept.FileReads })},
	{"accept.file_edits", bind(boolean, func(s *Settings) *bool { return &s.Accept.FileEdits })},
	{"accept.urls", bind(boolean, func(s *Settings) *bool { return &s.Accept.URLs })},
	{"accept.url_hosts", bind(listOf(host), func(s *Settings) *[]string { return &s.Accept.URLHosts })},
	{"accept.browser", bind(boolean, func(s *Settings) *bool { return &s.Accept.Browser })},
	{"accept.mcp", bind(boolean, func(s *Settings) *bool { return &s.Accept.MCP })},
}

var allKeys = slices.Concat(appKeys, workspaceKeys)

func findKey(keys []*key, name string) *key {
	if i := slices.IndexFunc(keys, func(k *key) bool { return k.name == name }); i >= 0 {
		return keys[i]
	}
	return nil
}

// field is a place in Settings, whatever its type.
type field interface {
	read(into *Settings, v value) error
	copy(into, from *Settings)
	write(from *Settings) string
}

type boundField[T any] struct {
	codec codec[T]
	in    func(*Settings) *T
}

func bind[T any](c codec[T], in func(*Settings) *T) field { return boundField[T]{c, in} }

func (f boundField[T]) read(into *Settings, v value) (err error) {
	*f.in(into), err = f.codec.read(v)
	return err
}

func (f boundField[T]) copy(into, from *Settings)   { *f.in(into) = *f.in(from) }
func (f boundField[T]) write(from *Settings) string { return f.codec.write(*f.in(from)) }

// TOML returns every setting, defaults included, as the text of a settings file.
func (s Settings) TOML() string {
	var out strings.Builder
	section := ""
	for _, k := range allKeys {
		table, name := splitKey(k.name)
		if table != section {
			section = table
			out.WriteString("\n[" + table + "]\n")
		}
		out.WriteString(name + " = " + k.field.write(&s) + "\n")
	}
	for _, block := range s.overrides {
		out.WriteString("\n" + blockHeader(block.path.text))
		for _, k := range block.keys {
			out.WriteString(k.name + " = " + k.field.write(block.values) + "\n")
		}
	}
	return out.String()
}

func blockHeader(path string) string {
	return "[[" + blockTable + "]]\n" + keyPath + " = " + quote(path) + "\n"
}

func splitKey(dotted string) (table, name string) {
	dot := strings.LastIndexByte(dotted, '.')
	return dotted[:max(dot, 0)], dotted[dot+1:]
}

// quote writes text as a TOML string. Control characters become \u escapes,
// which unlike \n and \t cannot be taken for a mistyped Windows path.
func quote(text string) string {
	plain := !strings.ContainsFunc(text, func(r rune) bool { return r == '\'' || !strconv.IsPrint(r) })
	if plain && strings.ContainsAny(text, `\"`) {
		return "'" + text + "'"
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case strconv.IsPrint(r) || r > 0xFFFF:
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, `\u%04X`, r)
		}
	}
	return `"` + out.String() + `"`
}
