package page

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"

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

// settingsRevision changes with the settings in force, and with the file: one that is broken or mended may leave them as they were.
func (p *Page) settingsRevision(settings config.Settings) string {
	file := "missing"
	if info, err := os.Stat(p.options.Service.ConfigFile); err == nil {
		file = fmt.Sprint(info.ModTime(), info.Size(), info.Mode())
	}
	return idOf(settings.TOML() + file)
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
	consent
	Key   string `json:"key"`
	Value string `json:"value"`
}

// setSetting takes only the everyday keys. Others can run a program, or let any command through.
func (p *Page) setSetting(ctx context.Context, r settingRequest) (releaseReply, error) {
	if !config.IsEveryday(r.Key) {
		return releaseReply{}, badRequestf("the page cannot change %q; edit the settings file", r.Key)
	}
	return p.doIfAgreed(ctx, api.Request{Action: api.SetSetting, Key: r.Key, Value: r.Value}, r.consent)
}

// toggleRequest switches a rule or an agent's connection, by its name, or a workspace's paused start, by its id.
type toggleRequest struct {
	consent
	ID string `json:"id"`
	On *bool  `json:"on"`
}

var errNeitherOnNorOff = errors.New("the request says neither on nor off")

func (p *Page) setRule(ctx context.Context, r toggleRequest) (releaseReply, error) {
	if r.On == nil {
		return releaseReply{}, errNeitherOnNorOff
	}
	return p.doIfAgreed(ctx, api.Request{Action: api.SetRule, Key: r.ID, On: *r.On}, r.consent)
}

// connectReply says which file was written, and what is left for the person to do.
type connectReply struct {
	Note string `json:"note"`
}

func (p *Page) connectAgent(ctx context.Context, r toggleRequest) (connectReply, error) {
	if r.On == nil {
		return connectReply{}, errNeitherOnNorOff
	}
	request := api.Request{Action: api.RemoveAgent, ID: r.ID}
	if *r.On {
		request.Action = api.ConnectAgent
	}
	reply, err := p.options.Service.Do(ctx, request)
	return connectReply{masked(reply.Note)}, err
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
