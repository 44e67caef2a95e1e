package control

import (
	"context"
	"slices"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/config"
	"yesman/internal/guard"
)

// Releases returns the waiting prompts that a request would let go ahead, though it
// does not name them. It changes nothing. The page and the menu ask before they send such a request.
func (s *Service) Releases(ctx context.Context, r api.Request) ([]api.Pending, error) {
	status, before := s.Engine.Status(), s.Settings()
	if len(status.Pending) == 0 {
		return nil, nil
	}
	var after config.Settings
	var err error
	switch r.Action {
	case api.SetAway:
		return slices.DeleteFunc(slices.Clone(status.Pending), func(p api.Pending) bool { return !r.On || status.Away || !awaySettles(before, p) }), nil
	case api.SetSetting:
		after, err = config.PreviewSet(s.ConfigFile, r.Key, r.Value)
	case api.SetRule:
		after, err = config.PreviewRule(s.ConfigFile, guard.Rule(r.Key), r.On)
	default:
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	accepted := s.WouldRelease(ctx, after)
	return slices.DeleteFunc(slices.Clone(status.Pending), func(p api.Pending) bool {
		byAway := status.Away && awaySettles(after, p) && !awaySettles(before, p)
		return !byAway && !slices.ContainsFunc(accepted, func(other api.Pending) bool { return other.ID == p.ID })
	}), ctx.Err()
}

// awaySettles reports whether Away, while it is on, lets the agent go on from a prompt.
func awaySettles(settings config.Settings, p api.Pending) bool {
	away := settings.For(p.Workspace).Away
	return p.Kind == agent.KindPlan && away.Plans || len(p.Questions) > 0 && away.Questions
}
