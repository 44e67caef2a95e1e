package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/proto"

	"yesman/lsclient/lspb"
)

const servicePath = "/exa.language_server_pb.LanguageServerService/"

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	handleUnary(mux, Workspaces, s.workspaceInfos)
	handleUnary(mux, Summaries, s.summaries)
	handleUnary(mux, Steps, s.steps)
	handleUnary(mux, Interaction, s.handleInteraction)
	handleUnary(mux, SendMessage, s.sendMessage)
	handleUnary(mux, CancelRun, s.cancelRun)
	handleUnary(mux, CancelSteps, s.cancelSteps)
	handleUnary(mux, StopTree, s.stopTree)
	handleUnary(mux, QuotaSummary, s.quotaSummary)
	handleUnary(mux, UserStatus, s.userStatus)
	handleStream(mux, SummaryStream, s.streamSummaries)
	handleStream(mux, StateStream, s.streamState)
	return s.withFaults(mux)
}

func handleUnary[Request, Reply any](mux *http.ServeMux, method Method, call func(context.Context, *Request) (*Reply, error)) {
	path := servicePath + string(method)
	mux.Handle(path, connect.NewUnaryHandlerSimple(path, call))
}

func handleStream[Request, Frame any](mux *http.ServeMux, method Method, call func(context.Context, *Request, *connect.ServerStream[Frame]) error) {
	path := servicePath + string(method)
	mux.Handle(path, connect.NewServerStreamHandlerSimple(path, call))
}

func (s *Server) workspaceInfos(context.Context, *lspb.GetWorkspaceInfosRequest) (*lspb.GetWorkspaceInfosResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	reply := &lspb.GetWorkspaceInfosResponse{HomeDirPath: s.options.Home}
	for _, path := range s.options.Folders {
		reply.WorkspaceInfos = append(reply.WorkspaceInfos, &lspb.WorkspaceInfo{WorkspaceUri: URI(path)})
	}
	return reply, nil
}

func (s *Server) summaries(context.Context, *lspb.GetAllCascadeTrajectoriesRequest) (*lspb.GetAllCascadeTrajectoriesResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &lspb.GetAllCascadeTrajectoriesResponse{TrajectorySummaries: s.allSummaries()}, nil
}

func (s *Server) allSummaries() map[string]*lspb.CascadeTrajectorySummary {
	summaries := make(map[string]*lspb.CascadeTrajectorySummary, len(s.conversations))
	for id, c := range s.conversations {
		summaries[id] = s.summarize(c)
	}
	return summaries
}

func (s *Server) steps(ctx context.Context, request *lspb.GetCascadeTrajectoryStepsRequest) (*lspb.GetCascadeTrajectoryStepsResponse, error) {
	s.mu.Lock()
	page, err := s.page(request)
	delay := time.Duration(len(page)) * s.faults.StepDelay
	s.mu.Unlock()
	if delay > 0 {
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
	return &lspb.GetCascadeTrajectoryStepsResponse{Steps: page}, err
}

func (s *Server) page(request *lspb.GetCascadeTrajectoryStepsRequest) ([]*lspb.Step, error) {
	c := s.conversations[request.GetCascadeId()]
	if c == nil || c.ID == s.faults.Unloadable {
		return nil, errors.New(cmp.Or(s.faults.UnloadableError, "trajectory not found"))
	}
	offset := min(int(request.GetStepOffset()), len(c.steps))
	steps := c.steps[offset:]
	if s.faults.PageSize > 0 {
		steps = steps[:min(s.faults.PageSize, len(steps))]
	}
	for i, step := range steps {
		if limit := s.faults.StepByteLimit; limit > 0 && proto.Size(step) > limit {
			return nil, fmt.Errorf("step at offset %d larger than %d byte limit", offset+i, limit)
		}
	}
	return slices.Clone(steps), nil
}

func (s *Server) quotaSummary(context.Context, *lspb.RetrieveUserQuotaSummaryRequest) (*lspb.RetrieveUserQuotaSummaryResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &lspb.RetrieveUserQuotaSummaryResponse{Response: s.quota}, nil
}

func (s *Server) userStatus(context.Context, *lspb.GetUserStatusRequest) (*lspb.GetUserStatusResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &lspb.GetUserStatusResponse{UserStatus: &lspb.UserStatus{
		CascadeModelConfigData: &lspb.CascadeModelConfigData{ClientModelConfigs: s.models},
	}}, nil
}
