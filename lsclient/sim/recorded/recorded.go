// Package recorded has replies that other projects recorded from real servers.
// Each set has its licence beside it, and README.md gives the sources.
package recorded

import (
	"embed"
	"io/fs"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"yesman/lsclient/lspb"
)

//go:embed captures/*.json captures/*/*.json
var files embed.FS

// decode panics on a wrong name, which is a mistake in a test.
func decode(name string, message proto.Message) {
	content, err := files.ReadFile("captures/" + name + ".json")
	if err == nil {
		err = protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(content, message)
	}
	if err != nil {
		panic(err)
	}
}

// Names lists the recorded steps, such as "agy15/edit_done".
func Names() []string {
	names, _ := fs.Glob(files, "captures/*/*.json") // The pattern is valid.
	for i, name := range names {
		names[i] = strings.TrimSuffix(strings.TrimPrefix(name, "captures/"), ".json")
	}
	return names
}

// Step returns a recorded step.
func Step(name string) *lspb.Step {
	step := &lspb.Step{}
	decode(name, step)
	return step
}

// Waiting takes a finished step back to when it waited, with the request that it
// recorded and no result. No waiting step of the newest builds is on record.
func Waiting(name string) *lspb.Step {
	step := Step(name)
	step.Status, step.Error, step.TaskDetails = lspb.CortexStepStatus_CORTEX_STEP_STATUS_WAITING, nil, nil
	if answered := step.GetCompletedInteractions(); len(answered) > 0 {
		step.RequestedInteraction, step.CompletedInteractions = answered[0].GetRequest(), nil
	}
	if generic := step.GetGeneric(); generic != nil {
		generic.Result = nil
	}
	if run := step.GetRunCommand(); run != nil {
		run.ExitCode, run.CombinedOutput = nil, nil
	}
	return step
}

// Quota returns the recorded summary of the quota.
func Quota() *lspb.QuotaSummary {
	var reply lspb.RetrieveUserQuotaSummaryResponse
	decode("quota_summary", &reply)
	return reply.GetResponse()
}
