package watcher

import (
	"context"
	"slices"

	"yesman/internal/api"
	"yesman/internal/config"
	"yesman/internal/policy"
)

// WouldRelease returns the pending prompts that these settings would let go, oldest first.
func (e *Engine) WouldRelease(ctx context.Context, settings config.Settings) []api.Pending {
	return slices.DeleteFunc(e.Status().Pending, func(p api.Pending) bool { return !e.wouldRelease(ctx, p.ID, &settings) })
}

func (e *Engine) wouldRelease(ctx context.Context, id string, settings *config.Settings) bool {
	f := e.board.familyWith(func(v view) bool { return v.hasPending(id) })
	if f == nil {
		return false
	}
	var held prompt
	var situation policy.Situation
	err := e.ask(ctx, f, func(f *family, reply func(error)) {
		p := f.findShown(id)
		if p == nil {
			reply(errSettled)
			return
		}
		held = *p
		situation = p.situationUnder(settings)
		reply(nil)
	})
	if err != nil || held.pause.Holds() {
		return false
	}
	decision := e.policy.Judge(ctx, held.Prompt, held.paths, situation)
	if decision.Hold {
		return false
	}
	// Other limits on saving may give a file the copy that it lacks.
	before, after := held.situation.Settings.For(held.paths.Workspace).Undo, settings.For(held.paths.Workspace).Undo
	savesMore := after.MaxFile > before.MaxFile || after.MaxSize > before.MaxSize || after.MaxFiles > before.MaxFiles ||
		!slices.Equal(after.Exclude, before.Exclude)
	return savesMore || !decision.Unsaved(held.cover.AtRisk, "").Hold
}

// releaseReason says, for the history, why a prompt that was held has been let go with no answer from the person.
func releaseReason(p *prompt, situation policy.Situation) string {
	heldBy := "It was held by the rule " + string(p.hold.rule)
	switch {
	case p.pause.Holds():
		return "It waited for a pause, which ended."
	case p.situation.Settings != situation.Settings:
		return heldBy + ", until the settings changed."
	case situation.Away && !p.situation.Away:
		return heldBy + ", until Away was switched on."
	}
	return ""
}
