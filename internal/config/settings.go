// Package config reads, watches and edits the settings file, config.toml.
// Start at Settings; keys.go has the one table that ties its fields to the file.
package config

import (
	"time"

	"github.com/dustin/go-humanize"

	"yesman/internal/app/launch"
	"yesman/internal/guard"
	"yesman/internal/platform/paths"
)

// Notifications says which events raise a desktop notification.
type Notifications string

// The values of the notifications setting.
const (
	NotifyEach      Notifications = "each"
	NotifyAttention Notifications = "attention"
	NotifyOff       Notifications = "off"
)

// Settings is the content of a settings file. Copies share their slices, so
// treat those as read-only.
type Settings struct {
	Notifications Notifications
	PollInterval  time.Duration
	Launch        launch.Mode
	KeepAwake     bool
	OnAttention   []string      // a program and its arguments, with ~ expanded
	StallAfter    time.Duration // 0 for never
	Workspace                   // what applies where no override does

	// Gone marks the defaults that Watch delivers while a file that had
	// settings is missing or blank.
	Gone bool

	overrides []override
	source    *document // the file, for the lines of warnings; nil for the defaults
}

// Workspace is the settings that may differ from folder to folder.
type Workspace struct {
	StartPaused bool
	Guard       Guard
	Accept      Accept
	Undo        Undo
	Away        Away
}

// Guard says which commands wait for the person.
type Guard struct {
	Enabled     bool
	Policy      guard.Policy
	AlsoInside  []string      // clean absolute paths
	RejectAfter time.Duration // 0 for never
	RepeatLimit int           // 0 for no limit
	TurnLimit   int           // 0 for no limit
}

// Accept says which prompts other than commands are answered.
type Accept struct {
	FileReads, FileEdits, URLs, Browser, MCP bool
	URLHosts                                 []string // in lower case; see AllowsURL
}

// Undo says what checkpoints save. Keep and MaxSize bound the whole store, so
// they are the same for every folder.
type Undo struct {
	Enabled          bool
	Keep             time.Duration
	MaxSize, MaxFile int64 // in bytes
	MaxFiles         int
	Wait             time.Duration // how long an accept waits for a whole checkpoint
	Exclude          []string      // patterns as in .gitignore
}

// Away says what YesMan does for the person while Away is on.
type Away struct {
	Always                       bool
	Retries                      int
	RetryAfter                   time.Duration
	AfterQuota, Plans, Questions bool
	RejectAfter                  time.Duration // 0 for never; Guard.RejectAfter wins where it is set
}

// override is one [[workspace]] block.
type override struct {
	path   pattern
	keys   []*key    // the keys that the block sets
	values *Settings // their values
}

// Defaults returns the settings of an empty file.
func Defaults() Settings {
	return Settings{
		Notifications: NotifyEach,
		PollInterval:  500 * time.Millisecond,
		Launch:        launch.Off,
		StallAfter:    10 * time.Minute,
		Workspace: Workspace{
			Guard: Guard{Enabled: true, RepeatLimit: 5},
			Undo: Undo{
				Enabled: true, Keep: 7 * day, MaxSize: 5 * humanize.GByte, MaxFile: 2 * humanize.GByte,
				MaxFiles: 200_000, Wait: 45 * time.Second,
			},
			Away: Away{
				Retries: 5, RetryAfter: 30 * time.Second, AfterQuota: true, Plans: true, Questions: true,
				RejectAfter: 2 * time.Minute,
			},
		},
	}
}

// For returns the settings of the workspace at path: key by key, the last
// matching [[workspace]] block wins. Global, whose path is "", matches none.
func (s Settings) For(path string) Workspace {
	if path == "" || len(s.overrides) == 0 {
		return s.Workspace
	}
	merged, folderKey := s, paths.Key(path)
	for _, block := range s.overrides {
		if block.path.matches(folderKey) {
			for _, k := range block.keys {
				k.field.copy(&merged, block.values)
			}
		}
	}
	return merged.Workspace
}
