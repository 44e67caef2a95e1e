package review

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"yesman/internal/config"
	"yesman/watcher"
)

const maxRequestBytes = 64 << 10

// errNotSaved marks the one failure after which the prompt is answered all the same.
var errNotSaved = errors.New("the command was accepted, but not saved as always allowed")

type promptRequest struct {
	ID string `json:"id"`
}

type rejectRequest struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

type switchRequest struct {
	ID     string `json:"id"`
	Paused *bool  `json:"paused"`
}

type seenRequest struct {
	IDs []string `json:"ids"`
}

// errNoPosition keeps a request that says nothing from resuming anything.
var errNoPosition = errors.New("the request says neither pause nor resume")

// action serves a change. It replies with nothing, or with an error in words for the person.
func action[Request any](do func(context.Context, Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request Request
		decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestBytes))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&request); err != nil {
			fail(w, http.StatusBadRequest, fmt.Errorf("cannot read the request: %w", err))
			return
		}
		switch err := do(r.Context(), request); {
		case err == nil:
			w.WriteHeader(http.StatusNoContent)
		case errors.Is(err, errNotSaved):
			fail(w, http.StatusInternalServerError, err)
		default:
			fail(w, http.StatusConflict, err)
		}
	}
}

func fail(w http.ResponseWriter, status int, err error) { http.Error(w, masked(err.Error()), status) }

func (p *Page) accept(ctx context.Context, request promptRequest) error {
	return p.options.Engine.Accept(ctx, request.ID)
}

func (p *Page) reject(ctx context.Context, request rejectRequest) error {
	return p.options.Engine.Reject(ctx, request.ID, strings.TrimSpace(request.Reason))
}

// acceptAndAllow accepts first: saved first, the command would be let through
// even if the prompt had changed meanwhile.
func (p *Page) acceptAndAllow(ctx context.Context, request promptRequest) error {
	pending := p.options.Engine.Snapshot().Pending
	i := slices.IndexFunc(pending, func(prompt watcher.Pending) bool { return prompt.ID == request.ID })
	if i < 0 {
		return errors.New("no such prompt waits (it may have been answered or changed), so nothing was sent or saved")
	}
	prompt := pending[i]
	if !prompt.Allowable {
		return errors.New("this prompt cannot be always allowed, so nothing was sent or saved; accept it once")
	}
	if err := p.options.Engine.Accept(ctx, prompt.ID); err != nil {
		return fmt.Errorf("nothing was saved: %w", err)
	}
	if err := config.AllowExact(p.options.ConfigFile, prompt.Workspace, prompt.Text); err != nil {
		return fmt.Errorf("%w: %w", errNotSaved, err)
	}
	return nil
}

func (p *Page) switchOne(_ context.Context, request switchRequest) error {
	if request.Paused == nil {
		return errNoPosition
	}
	workspace, err := findWorkspace(p.options.Engine.Snapshot(), request.ID)
	if err != nil {
		return err
	}
	p.options.Engine.SetPaused(workspace.Path, *request.Paused)
	return nil
}

func (p *Page) switchAll(_ context.Context, request switchRequest) error {
	if request.Paused == nil {
		return errNoPosition
	}
	p.options.Engine.SetAllPaused(*request.Paused)
	return nil
}

func (p *Page) refreshQuota(ctx context.Context, _ struct{}) error {
	for _, quota := range p.options.Engine.RefreshQuota(ctx) {
		if quota.Remaining != nil {
			return nil
		}
	}
	return errors.New("no quota came from Antigravity; try again later")
}

// markSeen waits for the page to have shown every dead run, as the engine forgets them all at once.
func (p *Page) markSeen(_ context.Context, request seenRequest) error {
	unseen := func(run watcher.DeadRun) bool { return !slices.Contains(request.IDs, deadRunID(run)) }
	if !slices.ContainsFunc(p.options.Engine.Snapshot().DeadRuns, unseen) {
		p.options.Engine.MarkRunsSeen()
	}
	return nil
}
