package lsclient

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"yesman/internal/agent"
	"yesman/internal/platform/lazy"
	"yesman/lsclient/lspb"
)

// Error is an error that a step reports.
type Error struct {
	Text   string
	Cause  agent.Cause
	Resets time.Time // of a used-up quota, if known
}

// A quota that resets within briefLimit is only a rate limit.
const briefLimit = 5 * time.Second

var (
	codeInText  = lazy.Regexp(`\(code (\d{3})\)`)
	resetInText = lazy.Regexp(`(?i)(?:resets in|reset after) (?:(\d{1,4})d ?)?((?:\d+(?:\.\d+)?(?:ms|[hms]) ?)*)`)
)

// errorOf leaves out a rejection, which Antigravity also records as an error.
func errorOf(raw *lspb.Step) *Error {
	details := cmp.Or(raw.GetErrorMessage().GetError(), raw.GetError())
	if details == nil && raw.GetType() != lspb.CortexStepType_CORTEX_STEP_TYPE_ERROR_MESSAGE || wasRejected(raw) {
		return nil
	}
	found := &Error{Text: cmp.Or(shortened(details.GetUserErrorMessage(), maxWords), shortened(details.GetShortError(), maxWords),
		"Antigravity reported an error without a text")}
	texts := details.GetShortError() + "\n" + details.GetUserErrorMessage()
	code := int(details.GetErrorCode())
	if match := codeInText().FindStringSubmatch(texts); code == 0 && match != nil {
		code, _ = strconv.Atoi(match[1])
	}
	switch {
	case code == http.StatusTooManyRequests:
		found.describeLimit(texts, cmp.Or(timeOf(raw.GetMetadata().GetCreatedAt()), time.Now()))
	case code >= 500, code == http.StatusRequestTimeout:
		found.Cause = agent.Passing
	case code >= 400, strings.Contains(texts, "nor RequestedModel specified"), strings.Contains(texts, "model not specified"):
		found.Cause = agent.Lasting
	case !timedOut(raw) && agent.IsNetworkFault(texts):
		found.Cause = agent.Passing
	}
	return found
}

// describeLimit tells a used-up quota from a rate limit. The text counts from when it was written.
func (e *Error) describeLimit(text string, written time.Time) {
	e.Cause = agent.Passing
	match := resetInText().FindStringSubmatch(text)
	if match == nil || match[1]+match[2] == "" {
		if strings.Contains(strings.ToLower(text), "quota") {
			e.Cause = agent.QuotaUsedUp
		}
		return
	}
	days, _ := strconv.Atoi(match[1])
	wait, _ := time.ParseDuration(strings.ReplaceAll(match[2], " ", ""))
	wait += time.Duration(days) * 24 * time.Hour
	if wait > briefLimit {
		e.Cause = agent.QuotaUsedUp
		e.Resets = written.Add(wait)
	}
}

// Plan is a document that the agent wants reviewed before it goes on.
type Plan struct{ Title, URI string }

func planOf(call toolCall) *Plan {
	if notice := call.raw.GetNotifyUser(); notice.GetIsBlocking() && len(notice.GetReviewAbsoluteUris()) > 0 {
		return newPlan(notice.GetNotificationContent(), notice.GetReviewAbsoluteUris()[0])
	}
	var artifact struct {
		Summary         string
		RequestFeedback bool
	}
	_ = json.Unmarshal([]byte(call.arguments["ArtifactMetadata"]), &artifact) // Most steps have none.
	recorded := call.raw.GetCodeAction().GetArtifactMetadata()
	if uris := editedURIs(call); len(uris) > 0 && (recorded.GetRequestFeedback() || artifact.RequestFeedback) {
		return newPlan(cmp.Or(recorded.GetSummary(), artifact.Summary), uris[0])
	}
	return nil
}

func newPlan(summary, location string) *Plan {
	if !strings.HasPrefix(location, "file://") {
		slashed := "/" + strings.TrimPrefix(strings.ReplaceAll(location, `\`, "/"), "/")
		location = (&url.URL{Scheme: "file", Path: slashed}).String()
	}
	title, _, _ := strings.Cut(strings.TrimSpace(summary), "\n")
	return &Plan{Title: shortened(cmp.Or(title, path.Base(location)), maxSummary), URI: location}
}

// isArtifact reports whether an edit is of the agent's own plans and notes, not of the project.
func isArtifact(call toolCall) bool {
	action := call.raw.GetCodeAction()
	return action.GetIsArtifactFile() || action.GetArtifactMetadata() != nil || call.isTrue("IsArtifact") ||
		strings.HasPrefix(call.arguments["ArtifactMetadata"], "{")
}
