package lsclient

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"yesman/internal/platform/lazy"
	"yesman/lsclient/lspb"
)

// A sample has the last sampledSteps steps of the sampledConversations newest conversations.
const sampledConversations, sampledSteps = 3, 12

// plainProduct leaves out a product that was named after a folder of the user's.
var plainProduct = lazy.Regexp(`(?i)^antigravity([ -](ide|agy))?( [0-9.]+)?$`)

// Sample tries each call that changes nothing, and describes the shapes of the
// latest steps. Its lines hold no text, path or id, so they can be published.
func Sample(ctx context.Context, machine Machine, process Process) []string {
	lines := []string{"product: " + cmp.Or(plainProduct().FindString(process.Product), "unusual name"),
		"token: from " + cmp.Or(process.TokenSource, "nowhere"), fmt.Sprint("one window: ", process.ServesOneWindow())}
	note := func(call string, err error) {
		outcome := "works"
		if err != nil {
			outcome = string(FailureOf(err))
		}
		lines = append(lines, call+": "+outcome)
	}
	server, _, err := connectOnce(ctx, machine, process)
	note("GetWorkspaceInfos", err)
	if err != nil {
		return lines
	}
	defer server.link.Load().close()
	lines = append(lines, "transport: "+string(server.link.Load().transport), "JetboxSubscribeToSummaries: "+string(tryStream(ctx, server, openSummaries)))
	_, err = server.bucketQuotas(ctx, false)
	note("RetrieveUserQuotaSummary", err)
	_, err = server.modelQuotas(ctx)
	note("GetUserStatus", err)
	entries, err := server.readSummaries(ctx)
	note("GetAllCascadeTrajectories", err)

	for i, entry := range newestEntries(entries) {
		summary := newSummary(entry.GetKey(), entry.GetValue())
		lines = append(lines, "", fmt.Sprintf("conversation %d of %d: %s", i+1, len(entries), shapeOf(entry.GetValue())),
			"StreamAgentStateUpdates: "+string(tryStream(ctx, server, openState(func() Summary { return summary }))))
		steps, err := server.readReply(ctx, summary.ID, max(summary.StepCount-sampledSteps, 0))
		note("GetCascadeTrajectorySteps", err)
		for _, step := range steps[max(len(steps)-sampledSteps, 0):] {
			lines = append(lines, "step: "+shapeOf(step))
		}
	}
	return lines
}

func newestEntries(encoded [][]byte) (entries []*lspb.SummaryEntry) {
	for _, bytes := range encoded {
		if entry := (&lspb.SummaryEntry{}); proto.Unmarshal(bytes, entry) == nil && entry.GetValue() != nil {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b *lspb.SummaryEntry) int {
		return timeOf(b.GetValue().GetLastModifiedTime()).Compare(timeOf(a.GetValue().GetLastModifiedTime()))
	})
	return entries[:min(len(entries), sampledConversations)]
}
