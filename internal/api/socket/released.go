package socket

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/app/instance"
)

// After an upgrade the app that runs may still be of the first release. A
// connection to that one carries one request and its response, as JSON.

// ErrOutdated says that the running app is too old for a request.
var ErrOutdated = errors.New("the running YesMan is an earlier release; restart it: 'yesman quit --keep-pauses', then 'yesman'")

type releasedRequest struct {
	Command    string
	Workspace  string
	Paused     bool
	ID, Reason string
}

// releasedResponse can use today's types, which have kept every released key.
type releasedResponse struct {
	Error   string
	Status  api.Status
	Pending []api.Pending
	Quota   []agent.Quota
	URL     string
}

// releasedRequests has each action that the first release can carry out.
var releasedRequests = map[api.Action]releasedRequest{
	api.Pause:        {Command: "set-paused", Paused: true},
	api.Resume:       {Command: "set-paused"},
	api.PauseAll:     {Command: "set-all-paused", Paused: true},
	api.StopAll:      {Command: "set-all-paused", Paused: true}, // Half a brake is better than none.
	api.ResumeAll:    {Command: "set-all-paused"},
	api.Accept:       {Command: "accept"},
	api.Reject:       {Command: "reject"},
	api.RefreshQuota: {Command: "quota"},
	api.GetPageURL:   {Command: "page"},
	api.Quit:         {Command: "quit"},
}

func (c Client) releasedStatus(ctx context.Context) (api.Status, error) {
	response, err := c.sendReleased(ctx, releasedRequest{Command: "pending"})
	return response.Status, err
}

func (c Client) releasedDo(ctx context.Context, request api.Request) (api.Reply, error) {
	released, known := releasedRequests[request.Action]
	if !known {
		released.Command = "status" // This only finds out whether it runs.
	}
	released.Workspace, released.ID, released.Reason = request.Workspace, request.ID, request.Reason
	response, err := c.sendReleased(ctx, released)
	switch {
	case err != nil:
	case !known:
		err = ErrOutdated
	case request.Action == api.StopAll:
		err = fmt.Errorf("paused all workspaces but stopped no run, as %w", ErrOutdated)
	case request.For > 0:
		err = fmt.Errorf("paused, but the pause will not end by itself, as %w", ErrOutdated)
	}
	return api.Reply{Status: response.Status, Quota: response.Quota, URL: response.URL}, err
}

func (c Client) sendReleased(ctx context.Context, request releasedRequest) (releasedResponse, error) {
	conn, err := instance.DialReleased(ctx, c.RunDir)
	if err != nil {
		return releasedResponse{}, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	var response releasedResponse
	if err = json.NewEncoder(conn).Encode(request); err == nil {
		err = json.NewDecoder(conn).Decode(&response)
	}
	switch {
	case err != nil:
		return releasedResponse{}, noResponse(err)
	case response.Error != "":
		return releasedResponse{}, errors.New(response.Error)
	}
	response.completeStatus()
	return response, nil
}

// completeStatus fills in what the first release does not send.
func (r *releasedResponse) completeStatus() {
	status := &r.Status
	status.Outdated, status.Pending = true, r.Pending
	status.Problems = append(status.Problems, "The running YesMan is an earlier release, with no undo or Away. Restart it: 'yesman quit --keep-pauses', then 'yesman'.")
	for i := range status.Workspaces {
		status.Workspaces[i].Undo = api.UndoOff
	}
	for i := range status.DeadRuns {
		status.DeadRuns[i].State = api.RunDead
	}
}
