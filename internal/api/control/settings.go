package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/config"
)

// ErrNotSaved marks the one failure after which a prompt is answered all the same.
var ErrNotSaved = errors.New("the command was accepted, but not saved as always allowed")

// errSettingsGone keeps a click from writing a new file, which would release what the lost one held.
var errSettingsGone = errors.New("the settings file is gone or empty, so nothing was changed; put it back, or edit it")

func changesSettings(action api.Action) bool {
	return slices.Contains([]api.Action{api.AcceptAndAllow, api.SetSetting, api.SetRule, api.SetStartPaused, api.RemoveAllowed}, action)
}

// acceptAndAllow accepts before it saves. The other way round, the command
// would be let through even if the prompt had changed meanwhile.
func (s *Service) acceptAndAllow(ctx context.Context, id string) error {
	prompt, found := s.Engine.Status().FindPending(id)
	switch {
	case !found:
		return fmt.Errorf("%w or saved", ErrNoSuchPrompt)
	case !prompt.Allowable:
		return errors.New("this prompt cannot be always allowed, so nothing was sent or saved; accept it once")
	}
	if err := s.Engine.Answer(ctx, id, agent.Answer{Accept: true}); err != nil {
		return fmt.Errorf("nothing was saved: %w", err)
	}
	if err := s.saved(config.AllowExact(s.ConfigFile, cmp.Or(prompt.AllowIn, prompt.Workspace), prompt.Text)); err != nil {
		return fmt.Errorf("%w: %w", ErrNotSaved, err)
	}
	return nil
}

// setSetting takes only what the menu and the page offer. Above all it never
// sets on_attention, which would let a request name a program to run.
func (s *Service) setSetting(key, value string) error {
	if !config.IsEveryday(key) && key != "launch" {
		return fmt.Errorf("%q cannot be set from here; use 'yesman config set' or edit the file", key)
	}
	return s.saved(config.Set(s.ConfigFile, key, value))
}

// saved reloads the settings after a change that succeeded.
func (s *Service) saved(err error) error {
	if err == nil {
		s.Reload()
	}
	return err
}
