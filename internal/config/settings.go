// Package config reads, watches and edits the settings file, config.toml.
// Start at Settings; keys.go has the one table that ties its fields to the file.
package config

import (
	"time"

	"yesman/internal/folder"
	"yesman/internal/guard"
	"yesman/internal/launch"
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
	OnAttention   []string // a program and its arguments, with ~ expanded
	Workspace              // what applies where no override does

	overrides []override
}

// Workspace is the settings that may differ from folder to folder.
type Workspace struct {
	StartPaused bool
	Guard       Guard
	Accept      Accept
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
		Workspace:     Workspace{Guard: Guard{Enabled: true, RepeatLimit: 5}},
	}
}

// For returns the settings of the workspace at path: key by key, the last
// matching [[workspace]] block wins. Global, whose path is "", matches none.
func (s Settings) For(path string) Workspace {
	if path == "" || len(s.overrides) == 0 {
		return s.Workspace
	}
	merged, folderKey := s, folder.Key(path)
	for _, block := range s.overrides {
		if block.path.matches(folderKey) {
			for _, k := range block.keys {
				k.field.copy(&merged, block.values)
			}
		}
	}
	return merged.Workspace
}
