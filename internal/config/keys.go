package config

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"yesman/internal/app/launch"
	"yesman/internal/guard"
)

// The keys that the code refers to by name.
const (
	keyStart      = "start"
	keyDisable    = "guard.disable"
	keyEnable     = "guard.enable"
	keyAllow      = "guard.allow"
	keyAllowExact = "guard.allow_exact"
	keyHold       = "guard.hold"
	keyPath       = "path" // only in a [[workspace]] block
)

const (
	day     = 24 * time.Hour
	maxWait = 30 * day
	// A shorter poll keeps a core busy; a longer one looks like a stalled app.
	minPoll, maxPoll = 50 * time.Millisecond, time.Minute
)

// scope says where a key may stand.
type scope int

const (
	wholeApp scope = iota
	byFolder       // also in a [[workspace]] block
)

// key is one setting, under its dotted name.
type key struct {
	name  string
	scope scope
	field field
}

// sections are the tables that hold keys.
var sections = []string{"guard", "accept", "undo", "away"}

// allKeys is in the order in which the settings are printed.
var allKeys = []*key{
	{"notifications", wholeApp, bind(oneOf(NotifyEach, NotifyAttention, NotifyOff), func(s *Settings) *Notifications { return &s.Notifications })},
	{"poll_interval", wholeApp, bind(duration(minPoll, maxPoll), func(s *Settings) *time.Duration { return &s.PollInterval })},
	{"launch", wholeApp, bind(oneOf(launch.Off, launch.Auto, launch.Bypass), func(s *Settings) *launch.Mode { return &s.Launch })},
	{"keep_awake", wholeApp, bind(boolean, func(s *Settings) *bool { return &s.KeepAwake })},
	{"on_attention", wholeApp, bind(program, func(s *Settings) *[]string { return &s.OnAttention })},
	{"stall_after", wholeApp, bind(orNever(time.Second, maxWait), func(s *Settings) *time.Duration { return &s.StallAfter })},
	{keyStart, byFolder, bind(startsPaused, func(s *Settings) *bool { return &s.StartPaused })},
	{"guard.enabled", byFolder, bind(boolean, func(s *Settings) *bool { return &s.Guard.Enabled })},
	{keyDisable, byFolder, bind(namesOf(oneOf(guard.Rules()...)), func(s *Settings) *[]guard.Rule { return &s.Guard.Policy.Disable })},
	{keyEnable, byFolder, bind(namesOf(oneOf(guard.Rules()...)), func(s *Settings) *[]guard.Rule { return &s.Guard.Policy.Enable })},
	{keyAllow, byFolder, bind(listOf(oneLine), func(s *Settings) *[]string { return &s.Guard.Policy.Allow })},
	{keyAllowExact, byFolder, bind(listOf(anyText), func(s *Settings) *[]string { return &s.Guard.Policy.AllowExact })},
	{keyHold, byFolder, bind(listOf(oneLine), func(s *Settings) *[]string { return &s.Guard.Policy.Hold })},
	{"guard.also_inside", byFolder, bind(listOf(fullPath), func(s *Settings) *[]string { return &s.Guard.AlsoInside })},
	{"guard.reject_after", byFolder, bind(duration(0, maxWait), func(s *Settings) *time.Duration { return &s.Guard.RejectAfter })},
	{"guard.repeat_limit", byFolder, bind(limit, func(s *Settings) *int { return &s.Guard.RepeatLimit })},
	{"guard.turn_limit", byFolder, bind(limit, func(s *Settings) *int { return &s.Guard.TurnLimit })},
	{"accept.file_reads", byFolder, bind(boolean, func(s *Settings) *bool { return &s.Accept.FileReads })},
	{"accept.file_edits", byFolder, bind(boolean, func(s *Settings) *bool { return &s.Accept.FileEdits })},
	{"accept.urls", byFolder, bind(boolean, func(s *Settings) *bool { return &s.Accept.URLs })},
	{"accept.url_hosts", byFolder, bind(namesOf(host), func(s *Settings) *[]string { return &s.Accept.URLHosts })},
	{"accept.browser", byFolder, bind(boolean, func(s *Settings) *bool { return &s.Accept.Browser })},
	{"accept.mcp", byFolder, bind(boolean, func(s *Settings) *bool { return &s.Accept.MCP })},
	{"undo.enabled", byFolder, bind(boolean, func(s *Settings) *bool { return &s.Undo.Enabled })},
	{"undo.keep", wholeApp, bind(duration(time.Second, 3650*day), func(s *Settings) *time.Duration { return &s.Undo.Keep })},
	{"undo.max_size", wholeApp, bind(size, func(s *Settings) *int64 { return &s.Undo.MaxSize })},
	{"undo.max_file", byFolder, bind(size, func(s *Settings) *int64 { return &s.Undo.MaxFile })},
	{"undo.max_files", byFolder, bind(count(1, "from 1"), func(s *Settings) *int { return &s.Undo.MaxFiles })},
	{"undo.wait", byFolder, bind(duration(0, time.Hour), func(s *Settings) *time.Duration { return &s.Undo.Wait })},
	{"undo.exclude", byFolder, bind(listOf(oneLine), func(s *Settings) *[]string { return &s.Undo.Exclude })},
	{"away.always", byFolder, bind(boolean, func(s *Settings) *bool { return &s.Away.Always })},
	{"away.retries", byFolder, bind(count(0, "or 0 for none"), func(s *Settings) *int { return &s.Away.Retries })},
	{"away.retry_after", byFolder, bind(duration(100*time.Millisecond, day), func(s *Settings) *time.Duration { return &s.Away.RetryAfter })},
	{"away.after_quota", byFolder, bind(boolean, func(s *Settings) *bool { return &s.Away.AfterQuota })},
	{"away.plans", byFolder, bind(boolean, func(s *Settings) *bool { return &s.Away.Plans })},
	{"away.questions", byFolder, bind(boolean, func(s *Settings) *bool { return &s.Away.Questions })},
	{"away.reject_after", byFolder, bind(duration(0, maxWait), func(s *Settings) *time.Duration { return &s.Away.RejectAfter })},
}

// Keys lists the dotted name of every setting.
func Keys() []string {
	names := make([]string, len(allKeys))
	for i, k := range allKeys {
		names[i] = k.name
	}
	return names
}

// findKey returns the key of that name, if it may stand in the given scope.
func findKey(name string, in scope) (*key, error) {
	i := slices.IndexFunc(allKeys, func(k *key) bool { return k.name == name })
	if i < 0 {
		return nil, fmt.Errorf("unknown key %.80q; %s", name, keyHint(name, in))
	}
	k := allKeys[i]
	if k.scope == wholeApp && in == byFolder {
		return nil, fmt.Errorf("%s is the same for every folder, so a [[workspace]] block cannot set it. It belongs %s", name, k.place())
	}
	return k, nil
}

// place words where the general value of k stands.
func (k *key) place() string {
	if table, _ := splitKey(k.name); table != "" {
		return "under [" + table + "]"
	}
	return "above the first [section]"
}

// field is a place in Settings, whatever its type.
type field interface {
	read(into *Settings, v value) error
	copy(into, from *Settings)
	write(from *Settings) string
	// fromTyped turns a value as it is typed on a command line into TOML.
	fromTyped(text string) string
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

func (f boundField[T]) copy(into, from *Settings)    { *f.in(into) = *f.in(from) }
func (f boundField[T]) write(from *Settings) string  { return f.codec.write(*f.in(from)) }
func (f boundField[T]) fromTyped(text string) string { return f.codec.fromTyped(text) }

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
