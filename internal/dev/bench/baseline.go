package main

import (
	"context"
	"crypto/tls"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"

	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

// startBaseline runs the plainest accepter: every 500 ms it lists the
// conversations, reads the end of each, and accepts what waits.
func (b *bench) startBaseline(server *sim.Process) error {
	conn, err := grpc.NewClient(server.Address, grpc.WithNoProxy(),
		grpc.WithTransportCredentials(credentials.NewTLS(&tls.Config{InsecureSkipVerify: true})))
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(metadata.AppendToOutgoingContext(context.Background(), "x-codeium-csrf-token", server.Token))
	b.stops = append(b.stops, stop)
	go func() {
		defer conn.Close()
		for tick := time.Tick(500 * time.Millisecond); ctx.Err() == nil; <-tick {
			pollOnce(ctx, lspb.NewLanguageServerServiceClient(conn))
		}
	}()
	return nil
}

// pollOnce ignores errors, which show as prompts that are not answered.
func pollOnce(ctx context.Context, client lspb.LanguageServerServiceClient) {
	list, _ := client.GetAllCascadeTrajectories(ctx, &lspb.GetAllCascadeTrajectoriesRequest{})
	for id, summary := range list.GetTrajectorySummaries() {
		offset := max(summary.GetStepCount(), 10) - 10
		reply, _ := client.GetCascadeTrajectorySteps(ctx, &lspb.GetCascadeTrajectoryStepsRequest{CascadeId: id, StepOffset: offset})
		for i, step := range reply.GetSteps() {
			if step.GetStatus() != lspb.CortexStepStatus_CORTEX_STEP_STATUS_WAITING {
				continue
			}
			_, _ = client.HandleCascadeUserInteraction(ctx, &lspb.HandleCascadeUserInteractionRequest{
				CascadeId: id,
				Interaction: &lspb.CascadeUserInteraction{
					TrajectoryId: summary.GetTrajectoryId(), StepIndex: offset + uint32(i),
					Interaction: &lspb.CascadeUserInteraction_Permission{
						Permission: &lspb.PermissionInteraction{Allow: true, Scope: lspb.PermissionScope_PERMISSION_SCOPE_ONCE},
					},
				},
			})
		}
	}
}
