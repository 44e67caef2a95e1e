// Package control carries out the requests of the tray, the page and the command line.
package control

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/config"
	"yesman/internal/guard"
)

// Service is the one request handler behind the tray, the socket and the page.
// It has no state of its own, and is safe for concurrent use.
type Service struct {
	Engine    api.Engine
	Simulated bool // this is the demo

	ConfigFile string
	// Settings returns the settings in force.
	Settings func() config.Settings
	// Reload puts the settings file in force at once, after a request has changed it.
	Reload func()

	// WouldRelease returns the held prompts that would be accepted under other settings.
	WouldRelease func(context.Context, config.Settings) []api.Pending

	// TerminalAgents lists them without waiting. Connect registers one's hook or takes
	// it out, and says what it wrote and what is left to do. Both are nil where none is served.
	TerminalAgents func() []api.TerminalAgent
	Connect        func(name agent.Name, on bool) (note string, err error)

	// LookAtAgents returns once TerminalAgents is up to date.
	LookAtAgents func()

	// Undone hears of each NoteUndo, and must not block.
	Undone func()

	// PageURL lasts. OneTimeURL is for a command line, which other users can read.
	PageURL, OneTimeURL func() (string, error)
	Quit                func()
}

// Status returns the present status.
func (s *Service) Status() api.Status {
	status := s.Engine.Status()
	if s.TerminalAgents != nil {
		status.Agents = s.TerminalAgents()
	}
	status.Simulated = s.Simulated
	if s.Simulated {
		status.DemoFolder = filepath.Dir(s.ConfigFile)
	}
	return status
}

// Changes is [Engine.Changes].
func (s *Service) Changes(ctx context.Context) <-chan struct{} { return s.Engine.Changes(ctx) }

// Do carries out a request. The switches and Quit return at once; the
// others may wait for a server or a disk. An error may quote a server, so mask it.
func (s *Service) Do(ctx context.Context, request api.Request) (api.Reply, error) {
	if request.For < 0 {
		return api.Reply{}, fmt.Errorf("the time %s is negative, so nothing was changed", request.For)
	}
	if changesSettings(request.Action) && s.Settings().Gone {
		return api.Reply{}, errSettingsGone
	}
	reply, err := s.do(ctx, request)
	reply.Status = s.Status()
	return reply, err
}

func (s *Service) do(ctx context.Context, r api.Request) (reply api.Reply, err error) {
	switch r.Action {
	case api.Pause:
		s.Engine.Pause(r.Workspace, r.For)
	case api.Resume:
		s.Engine.Resume(r.Workspace)
	case api.PauseAll:
		s.Engine.PauseAll(r.For)
	case api.ResumeAll:
		s.Engine.ResumeAll()
	case api.EndPauseAll:
		s.Engine.EndPauseAll()
	case api.SetAway:
		s.Engine.SetAway(r.On, r.For)
		if r.On {
			status := s.Engine.Status()
			reply.Note = DescribeAway(s.Settings(), status.Workspaces...) + describeUncovered(status)
		}
	case api.Accept:
		err = s.Engine.Answer(ctx, r.ID, agent.Answer{Accept: true})
	case api.AcceptAndAllow:
		err = s.acceptAndAllow(ctx, r.ID)
	case api.Reject:
		err = s.Engine.Answer(ctx, r.ID, agent.Answer{Reason: strings.TrimSpace(r.Reason)})
	case api.Answer:
		err = s.answer(ctx, r.ID, r.Replies)
	case api.Stop:
		err = s.Engine.Stop(ctx, r.ID)
	case api.StopAll:
		reply.Stopped, err = s.Engine.StopAll(ctx)
	case api.Continue:
		err = s.Engine.Continue(ctx, r.ID)
	case api.Dismiss:
		s.Engine.Dismiss(r.ID)
	case api.SetSetting:
		err = s.setSetting(r.Key, r.Value)
	case api.SetRule:
		err = s.saved(config.SetRule(s.ConfigFile, guard.Rule(r.Key), r.On))
	case api.SetStartPaused:
		err = s.saved(config.SetStartPaused(s.ConfigFile, r.Workspace, r.On))
	case api.RemoveAllowed:
		err = s.saved(config.RemoveAllowed(s.ConfigFile, config.AllowedCommand{Workspace: r.Workspace, Command: r.Value}))
	case api.ConnectAgent, api.RemoveAgent:
		reply.Note, err = s.connect(agent.Name(r.ID), r.Action == api.ConnectAgent)
	case api.NoteUndo:
		s.Undone()
	case api.NoteAgents:
		s.LookAtAgents()
	case api.RefreshQuota:
		reply.Quota = s.Engine.RefreshQuota(ctx)
	case api.GetPageURL:
		reply.URL, err = s.PageURL()
	case api.GetOneTimeURL:
		reply.URL, err = s.OneTimeURL()
	case api.Quit:
		s.Quit()
	default:
		err = fmt.Errorf("the running YesMan does not know %q; restart it", r.Action)
	}
	return reply, err
}

func (s *Service) connect(name agent.Name, on bool) (note string, err error) {
	if s.Simulated {
		return "", errors.New("the demo connects no agent, so nothing was changed; quit it and start YesMan itself")
	}
	if s.Connect == nil {
		return "", errors.New("this YesMan serves no terminal agents, so nothing was changed")
	}
	return s.Connect(name, on)
}

// ErrNoSuchPrompt says that an id is stale or mistyped.
var ErrNoSuchPrompt = errors.New("no such prompt waits (it may have been answered or changed), so nothing was sent")
