package socket_test

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"yesman/internal/api"
	"yesman/internal/api/socket"
	"yesman/internal/app/instance"
)

const releasedResponse = `{"Error":"","Status":{"workspaces":[{"name":"shop","path":"/shop","state":"paused","accepted":3,"pending":1}],` +
	`"problems":[],"state":"needs-you","servers":1,"all_paused":true,"dead_runs":[{"workspace":"/shop","title":"Tidy","error":"503"}],"simulated":false},` +
	`"Pending":[{"id":"3f9a","workspace":"/shop","kind":"command","text":"git reset --hard","rule":"git-discard","reason":"why","cwd":"/shop",` +
	`"since":"2026-03-14T03:12:09Z","answerable":true,"carries_reason":true,"leaves_sandbox":false}],` +
	`"Quota":[{"name":"Gemini","remaining":0.5,"resets":null}],"URL":"http://127.0.0.1:1/page/"}`

// serveReleased plays an app of the first release, and passes on each request that it gets.
func serveReleased(t *testing.T) (socket.Client, <-chan string) {
	dir, err := os.MkdirTemp("", "run") //nolint:usetesting // A test's own folder is too long for a socket.
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	listener, err := net.Listen("unix", filepath.Join(dir, "socket"))
	if err != nil {
		t.Skip("this system has no Unix sockets:", err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	lock := flock.New(filepath.Join(dir, "lock"))
	must(t, lock.Lock())
	requests := make(chan string, 1)
	go func() {
		defer lock.Close()
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			request, _ := bufio.NewReader(conn).ReadString('\n')
			requests <- strings.TrimSpace(request)
			if strings.Contains(request, "stale") {
				fmt.Fprintln(conn, `{"Error":"no such prompt waits"}`)
			} else {
				fmt.Fprintln(conn, releasedResponse)
			}
			if _ = conn.Close(); strings.Contains(request, "quit") {
				_ = listener.Close()
			}
		}
	}()
	return socket.Client{RunDir: dir}, requests
}

func TestTheStatusOfTheFirstRelease(t *testing.T) {
	client, requests := serveReleased(t)
	status, err := client.Status(t.Context())
	must(t, err)
	if request := <-requests; !strings.Contains(request, `"Command":"pending"`) {
		t.Errorf("it got %s", request)
	}
	prompt, _ := status.FindPending("3f9a")
	if !status.Outdated || status.State != api.NeedsYou || !status.AllPaused || !status.Workspaces[0].IsPaused() ||
		status.DeadRuns[0].Error != "503" || prompt.Text != "git reset --hard" || !prompt.Answerable ||
		!strings.Contains(status.Problems[0], "Restart it") {
		t.Errorf("got %+v", status)
	}
	if err := client.Follow(t.Context(), nil); !errors.Is(err, socket.ErrOutdated) {
		t.Errorf("Follow: %v", err)
	}
}

func TestRequestsToTheFirstRelease(t *testing.T) {
	client, requests := serveReleased(t)
	for _, test := range []struct {
		request       api.Request
		sent, failure string
	}{
		{api.Request{Action: api.Pause, Workspace: "/shop"}, `"set-paused","Workspace":"/shop","Paused":true`, ""},
		{api.Request{Action: api.Resume, Workspace: "/shop"}, `"set-paused","Workspace":"/shop","Paused":false`, ""},
		{api.Request{Action: api.PauseAll}, `"set-all-paused","Workspace":"","Paused":true`, ""},
		{api.Request{Action: api.ResumeAll}, `"set-all-paused","Workspace":"","Paused":false`, ""},
		{api.Request{Action: api.Accept, ID: "3f9a"}, `"accept","Workspace":"","Paused":false,"ID":"3f9a"`, ""},
		{api.Request{Action: api.Reject, ID: "3f9a", Reason: "no"}, `"reject","Workspace":"","Paused":false,"ID":"3f9a","Reason":"no"`, ""},
		{api.Request{Action: api.RefreshQuota}, `"quota"`, ""},
		{api.Request{Action: api.GetPageURL}, `"page"`, ""},
		{api.Request{Action: api.Accept, ID: "stale"}, `"accept"`, "no such prompt waits"},
		{api.Request{Action: api.Pause, For: time.Hour}, `"set-paused","Workspace":"","Paused":true`, "will not end by itself"},
		{api.Request{Action: api.StopAll}, `"set-all-paused","Workspace":"","Paused":true`, "stopped no run"},
		{api.Request{Action: api.SetAway, On: true}, `"status"`, "restart it"},
	} {
		reply, err := client.Do(t.Context(), test.request)
		if sent := <-requests; !strings.HasPrefix(sent, `{"Command":`+test.sent) {
			t.Errorf("%+v was sent as %s", test.request, sent)
		}
		if test.failure != "" {
			wantFailure(t, err, test.failure)
		} else if err != nil || reply.URL == "" || len(reply.Quota) != 1 {
			t.Errorf("%+v: got %+v, %v", test.request, reply, err)
		}
	}
}

func TestQuitEndsTheFirstRelease(t *testing.T) {
	client, _ := serveReleased(t)
	must(t, client.Quit(t.Context()))
	next, err := instance.Claim(client.RunDir)
	must(t, err)
	next.Release()
}
