package page

import (
	"context"
	"slices"

	"yesman/internal/api"
)

// consent is the part of a request that says what the person has agreed to release.
type consent struct {
	Agreed []string `json:"agreed"` // ids of prompts
	// Ask changes nothing, even if nothing would be released.
	Ask bool `json:"ask"`
}

// releaseReply has a list if nothing was changed because the person must be asked first, and otherwise null.
type releaseReply struct {
	Releases []api.Pending `json:"releases"`
}

// doIfAgreed carries out a request unless it would release a prompt that the person has not been shown.
func (p *Page) doIfAgreed(ctx context.Context, request api.Request, given consent) (releaseReply, error) {
	releases, err := p.options.Service.Releases(ctx, request)
	if err != nil {
		return releaseReply{}, err
	}
	if given.Ask || slices.ContainsFunc(releases, func(prompt api.Pending) bool { return !slices.Contains(given.Agreed, prompt.ID) }) {
		return releaseReply{each(releases, p.shownPrompt)}, nil
	}
	return releaseReply{}, p.do(ctx, request)
}
