package doctor

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"yesman/internal/dev/bubble"
	"yesman/lsclient"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
	"yesman/lsclient/sim/inmemory"
)

// describe reports on a server in which every text, path and id is made from secret.
func describe(t *testing.T, secret string) (report string) {
	field := func(number protowire.Number, content []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), content)
	}
	bubble.Test(t, func(t *testing.T) {
		var machine inmemory.Machine
		defer time.Sleep(time.Minute) // The HTTP packages end their last goroutines by timers.
		defer machine.KillAll()
		time.Sleep(time.Duration(len(secret)) * time.Hour)
		s := machine.Start(sim.Options{Home: "/" + secret, Folders: []string{"/" + secret}, Product: "antigravity-" + secret})
		s.SetFaults(sim.Faults{Calls: map[sim.Method]sim.Fault{sim.UserStatus: sim.Refuse}})
		s.Put(sim.Conversation{ID: secret, Parent: "of " + secret, Title: secret, Folders: []string{"/" + secret}})
		novel := &lspb.Step{Type: 777}
		novel.ProtoReflect().SetUnknown(slices.Concat(field(200, []byte(secret)), field(201, field(2, []byte(secret))),
			protowire.AppendVarint(protowire.AppendTag(nil, 202, protowire.VarintType), uint64(len(secret)))))
		s.Append(secret, sim.Request(secret), sim.Reply(secret), sim.Failure(secret), sim.Choice(secret, true, secret),
			sim.Tool(secret, secret, secret), sim.MCP(secret, secret, secret), sim.Edit("/"+secret, secret, secret),
			sim.App.Run(sim.Run{Line: secret, Cwd: secret, Output: secret, Shell: secret, Exit: len(secret), Unasked: true}),
			sim.Grant(secret, secret), sim.App.Plan(secret), novel)
		report = DescribeProtocol(t.Context(), &machine, "1.0")
	})
	return report
}

func TestTheProtocolReportHasShapesAndNothingElse(t *testing.T) {
	// The second secret is also a well-formed message.
	report, other := describe(t, "confidential-project"), describe(t, "hihi")
	if report != other {
		t.Errorf("the report depends on texts, ids or times:\n%s\n%s", report, other)
	}
	if token := regexp.MustCompile(`[A-Z2-7]{26}`).FindString(report); token != "" {
		t.Errorf("the report shows the token %s", token)
	}
	for _, want := range []string{
		"GetCascadeTrajectorySteps: works", "GetUserStatus: " + string(lsclient.ErrRefused), "transport: gRPC over TLS",
		"{type:777 metadata:{created_at:time} 200:text 201:{2:text} 202:number}", "status:CORTEX_STEP_STATUS_WAITING",
		"name:call_mcp_tool", "arguments:[Arguments ServerName ToolName]", "exit_code:number",
	} {
		if !strings.Contains(report, want) {
			t.Errorf("%q is missing from:\n%s", want, report)
		}
	}
}
