package page

import (
	"context"
	"errors"
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
)

// settleRequest is about a prompt, a run or an unguarded command.
type settleRequest struct {
	ID      string        `json:"id"`
	Reason  string        `json:"reason"`
	Replies []agent.Reply `json:"replies"`
}

// minutes is how long a switch stays as it was set. Zero is until further notice.
type minutes uint16

func (m minutes) duration() time.Duration { return time.Duration(m) * time.Minute }

type switchRequest struct {
	ID      string  `json:"id"`
	Paused  *bool   `json:"paused"`
	Minutes minutes `json:"minutes"`
}

type awayRequest struct {
	consent
	On      bool    `json:"on"`
	Minutes minutes `json:"minutes"`
}

// errNoPosition keeps a request that says nothing from resuming anything.
var errNoPosition = errors.New("the request says neither pause nor resume")

func (p *Page) do(ctx context.Context, request api.Request) error {
	_, err := p.options.Service.Do(ctx, request)
	return err
}

func (p *Page) settle(action api.Action) func(context.Context, settleRequest) error {
	return func(ctx context.Context, r settleRequest) error {
		return p.do(ctx, api.Request{Action: action, ID: r.ID, Reason: r.Reason, Replies: r.Replies})
	}
}

func (p *Page) switchOne(ctx context.Context, r switchRequest) error {
	path, err := p.workspacePath(r.ID)
	switch {
	case r.Paused == nil:
		return errNoPosition
	case err != nil:
		return err
	case *r.Paused:
		return p.do(ctx, api.Request{Action: api.Pause, Workspace: path, For: r.Minutes.duration()})
	}
	return p.do(ctx, api.Request{Action: api.Resume, Workspace: path})
}

func (p *Page) switchAll(ctx context.Context, r switchRequest) error {
	switch {
	case r.Paused == nil:
		return errNoPosition
	case *r.Paused:
		return p.do(ctx, api.Request{Action: api.PauseAll, For: r.Minutes.duration()})
	}
	return p.do(ctx, api.Request{Action: api.EndPauseAll})
}

func (p *Page) switchAway(ctx context.Context, r awayRequest) (releaseReply, error) {
	return p.doIfAgreed(ctx, api.Request{Action: api.SetAway, On: r.On, For: r.Minutes.duration()}, r.consent)
}

func (p *Page) refreshQuota(ctx context.Context, _ struct{}) error {
	reply, err := p.options.Service.Do(ctx, api.Request{Action: api.RefreshQuota})
	if err == nil && !slices.ContainsFunc(reply.Quota, func(q agent.Quota) bool { return q.Remaining != nil }) {
		return errors.New("no quota came from Antigravity; try again later")
	}
	return err
}

// workspacePath returns the path of the listed workspace that the browser knows by id.
func (p *Page) workspacePath(id string) (string, error) {
	for _, w := range p.options.Service.Status().Workspaces {
		if idOf(w.Path) == id {
			return w.Path, nil
		}
	}
	return "", errors.New("that workspace is no longer listed")
}
