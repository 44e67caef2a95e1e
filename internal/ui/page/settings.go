package page

import (
	"context"
	"errors"
	"net/url"

	"yesman/internal/api"
	"yesman/internal/config"
	"yesman/internal/guard"
)

type settingsReply struct {
	File string `json:"file"`
	// Unreadable says why the file cannot be read. The rest is then the last good settings.
	Unreadable  string           `json:"unreadable,omitempty"`
	Warnings    []string         `json:"warnings"`
	Values      []config.Setting `json:"values"`
	GuardIsOn   bool             `json:"guard_is_on"`
	Rules       []ruleSetting    `json:"rules"`
	Allowed     []allowedSetting `json:"allowed"`
	StartPaused map[string]bool  `json:"start_paused"` // by the workspace's id
}

type ruleSetting struct {
	Name    guard.Rule `json:"name"`
	Summary string     `json:"summary"`
	On      bool       `json:"on"`
}

type allowedSetting struct {
	ID string `json:"id"`
	config.AllowedCommand
}

// The id goes by content, as an edit of the file changes the numbers.
func allowedID(entry config.AllowedCommand) string {
	return idOf(entry.Workspace + "\x00" + entry.Command)
}

func (p *Page) readSettings(context.Context, url.Values) (settingsReply, error) {
	service := p.options.Service
	settings := service.Settings()
	paths := service.Status().Folders()
	reply := settingsReply{
		File: p.maskedPath(service.ConfigFile), Warnings: each(settings.Warnings(paths...), masked),
		Values: settings.Everyday(), GuardIsOn: settings.Guard.Enabled, StartPaused: map[string]bool{},
	}
	reply.Rules = each(guard.Rules(), func(rule guard.Rule) ruleSetting {
		return ruleSetting{rule, rule.Summary(), settings.Guard.Policy.Applies(rule)}
	})
	for _, path := range paths {
		reply.StartPaused[idOf(path)] = settings.For(path).StartPaused
	}
	allowed, err := config.Allowed(service.ConfigFile)
	if err != nil {
		reply.Unreadable = masked(err.Error())
	}
	reply.Allowed = each(allowed, func(entry config.AllowedCommand) allowedSetting {
		id := allowedID(entry)
		entry.Workspace, entry.Command = p.maskedPath(entry.Workspace), masked(entry.Command)
		return allowedSetting{id, entry}
	})
	return reply, nil
}

type settingRequest struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// setSetting takes only the everyday keys. Others can run a program, or let any command through.
func (p *Page) setSetting(ctx context.Context, r settingRequest) error {
	if !config.IsEveryday(r.Key) {
		return badRequestf("the page cannot change %q; edit the settings file", r.Key)
	}
	return p.do(ctx, api.Request{Action: api.SetSetting, Key: r.Key, Value: r.Value})
}

// toggleRequest switches a rule, by its name, or a workspace's paused start, by its id.
type toggleRequest struct {
	ID string `json:"id"`
	On *bool  `json:"on"`
}

var errNeitherOnNorOff = errors.New("the request says neither on nor off")

func (p *Page) setRule(ctx context.Context, r toggleRequest) error {
	if r.On == nil {
		return errNeitherOnNorOff
	}
	return p.do(ctx, api.Request{Action: api.SetRule, Key: r.ID, On: *r.On})
}

func (p *Page) setStartPaused(ctx context.Context, r toggleRequest) error {
	if r.On == nil {
		return errNeitherOnNorOff
	}
	path, err := p.workspacePath(r.ID)
	if err != nil {
		return err
	}
	return p.do(ctx, api.Request{Action: api.SetStartPaused, Workspace: path, On: *r.On})
}

type removeRequest struct {
	ID string `json:"id"`
}

func (p *Page) removeAllowed(ctx context.Context, r removeRequest) error {
	allowed, err := config.Allowed(p.options.Service.ConfigFile)
	if err != nil {
		return err
	}
	for _, entry := range allowed {
		if allowedID(entry) == r.ID {
			return p.do(ctx, api.Request{Action: api.RemoveAllowed, Workspace: entry.Workspace, Value: entry.Command})
		}
	}
	return errors.New("that command is no longer in the settings")
}
