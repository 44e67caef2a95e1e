package sim

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"yesman/lsclient/lspb"
)

// Sent is a message that reached the server, taken or not.
type Sent struct {
	Conversation string
	Text         string
	Approves     string // the URI of the plan that it approves
	Refusal      string // why it was not taken; "" if it was
	// A real server takes these too, to the person's cost.
	TookOver     bool // another server runs the conversation, and now this one does too
	WhileRunning bool
	ToSubagent   bool
}

// Messages returns the messages from the nth on. If there is none yet, it waits
// for one for up to patience.
func (s *Server) Messages(n int, patience time.Duration) []Sent {
	return awaitFrom(s, &s.messages, n, patience)
}

// OnMessage has hook called after each message that starts a run, to play that run.
func (s *Server) OnMessage(hook func(Sent)) { s.locked(func() { s.onMessage = hook }) }

// Write plays the person, whose message starts a run.
func (s *Server) Write(id, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.startRun(s.conversations[id], Request(text))
}

func (s *Server) startRun(c *conversation, message *lspb.Step) {
	s.setIdle(c, false)
	s.add(c, message)
	s.touch(c)
}

func (s *Server) sendMessage(_ context.Context, request *lspb.SendUserCascadeMessageRequest) (*lspb.SendUserCascadeMessageResponse, error) {
	sent := Sent{Conversation: request.GetCascadeId()}
	for _, item := range request.GetItems() {
		sent.Text += item.GetText()
	}
	for _, comment := range request.GetArtifactComments() {
		if comment.GetFullFile() != nil && comment.GetApprovalStatus() == lspb.ArtifactApprovalStatus_ARTIFACT_APPROVAL_STATUS_APPROVED {
			sent.Approves = comment.GetArtifactUri()
		}
	}
	var delay time.Duration
	s.locked(func() { delay = s.faults.MessageDelay })
	time.Sleep(delay)
	s.mu.Lock()
	err, hook := s.takeMessage(&sent, request), s.onMessage
	if err != nil {
		sent.Refusal = err.Error()
	}
	s.messages = append(s.messages, sent)
	s.announce()
	s.mu.Unlock()
	if err == nil && hook != nil {
		hook(sent)
	}
	if errors.Is(err, errNoModel) || errors.Is(err, errIgnored) {
		err = nil // The reply says nothing of what becomes of the run.
	}
	return &lspb.SendUserCascadeMessageResponse{}, err
}

var (
	errNoModel = errors.New("neither PlanModel nor RequestedModel specified")
	errIgnored = errors.New("ignored")
)

func (s *Server) takeMessage(sent *Sent, request *lspb.SendUserCascadeMessageRequest) error {
	c, planner := s.conversations[sent.Conversation], request.GetCascadeConfig().GetPlannerConfig()
	namesModel := planner.GetPlanModel() != 0 || planner.GetRequestedModel() != nil || planner.GetModelName() != ""
	switch {
	case c == nil:
		return errors.New("trajectory not found")
	case s.faults.Calls[SendMessage] == Ignore:
		return errIgnored
	case sent.Text == "" && sent.Approves == "":
		return errors.New("the message is empty")
	case namesModel && !bytes.Equal(planner.ProtoReflect().GetUnknown(), settingsField):
		return errors.New("the config has lost its settings")
	}
	sent.TookOver, sent.WhileRunning, sent.ToSubagent = c.Stale, !c.Idle, c.Parent != ""
	input := &lspb.CortexStepUserInput{
		Items: request.GetItems(), ArtifactComments: request.GetArtifactComments(),
		UserConfig: request.GetCascadeConfig(), UserAgentSpec: request.GetCustomAgentSpec(),
	}
	if s.options.Generation.isRecent() {
		input.Tags = slices.Clone(request.GetTags())
	}
	c.Stale = false
	s.startRun(c, userInput(input))
	if !namesModel {
		s.end(c, Errored, Failure(errNoModel.Error()))
		return errNoModel
	}
	return nil
}
