package lsclient

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"yesman/internal/platform/paths"
	"yesman/lsclient/lspb"
)

const callTimeout = 5 * time.Second

// Server is one language server, for as long as its process lives. Its methods
// are safe for concurrent use.
type Server struct {
	Process

	link atomic.Pointer[link] // replaced when another port or transport is needed

	lister       *lister
	polling      chan struct{} // holds a token while a poll is under way
	pollsBegun   atomic.Int64
	lastGoodPoll int64 // its number; kept by whoever holds the token

	log                                  *slog.Logger
	readFaults, quotaFaults, stateFaults *faultLog
}

func newServer(process Process, log *slog.Logger) *Server {
	log = log.With("server", process.String())
	return &Server{
		Process:     process,
		polling:     make(chan struct{}, 1),
		log:         log,
		readFaults:  newFaultLog(log, "reading steps"),
		quotaFaults: newFaultLog(log, "reading the quota"),
		stateFaults: newFaultLog(log, "following a conversation"),
	}
}

// call runs one request with a deadline, and classifies its error.
func (s *Server) call(ctx context.Context, request func(context.Context, *link) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return classify(request(ctx, s.link.Load()), s.token)
}

// Window is what a server says of its surroundings.
type Window struct {
	Home    string
	Folders []string // those that are open
}

func readWindow(ctx context.Context, l *link) (Window, error) {
	reply, err := l.client().GetWorkspaceInfos(ctx, &lspb.GetWorkspaceInfosRequest{})
	window := Window{Home: paths.FromURI(reply.GetHomeDirPath())}
	for _, info := range reply.GetWorkspaceInfos() {
		window.Folders = appendFolder(window.Folders, info.GetWorkspaceUri())
	}
	return window, err
}
