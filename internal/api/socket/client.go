package socket

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"yesman/internal/api"
	"yesman/internal/app/instance"
)

const (
	requestTimeout = 30 * time.Second
	// stopTimeout is longer because a stop returns only once the runs have been seen to stop.
	stopTimeout = 3 * time.Minute
)

// Client reaches the running app. If there is none, its methods return
// [instance.ErrNotRunning]. Its errors are masked and fit to print.
type Client struct{ RunDir string }

// Status returns the app's status.
func (c Client) Status(ctx context.Context) (api.Status, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return call[api.Status](ctx, c, http.MethodGet, statusRoute, nil)
}

// Do has the app carry out a request.
func (c Client) Do(ctx context.Context, request api.Request) (api.Reply, error) {
	timeout := requestTimeout
	if request.Action == api.Stop || request.Action == api.StopAll {
		timeout = stopTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	body, err := json.Marshal(request)
	if err != nil {
		return api.Reply{}, err
	}
	return call[api.Reply](ctx, c, http.MethodPost, doRoute, body)
}

// Quit ends the app, and returns once another can start.
func (c Client) Quit(ctx context.Context) error {
	if _, err := c.Do(ctx, api.Request{Action: api.Quit}); err != nil {
		return err
	}
	return instance.AwaitExit(ctx, c.RunDir)
}

// ErrEnded says that the app ended while it was followed.
var ErrEnded = errors.New("YesMan has ended; start it again with 'yesman'")

// Follow calls show with the status, without its Pending, and again after each
// change. It returns when ctx ends, show fails or the app ends.
func (c Client) Follow(ctx context.Context, show func(api.Status) error) error {
	stream, err := c.open(ctx, http.MethodGet, changesRoute, nil)
	if err != nil {
		return err
	}
	defer stream.Close()
	for decoder := json.NewDecoder(stream); err == nil; {
		var status api.Status
		switch failure := decoder.Decode(&status); {
		case ctx.Err() != nil:
			err = ctx.Err()
		case failure != nil:
			err = ErrEnded
		default:
			err = show(status)
		}
	}
	return err
}

func call[T api.Status | api.Reply](ctx context.Context, c Client, method, route string, body []byte) (result T, err error) {
	reply, err := c.open(ctx, method, route, body)
	if err != nil {
		return result, err
	}
	defer reply.Close()
	if err := json.NewDecoder(reply).Decode(&result); err != nil {
		return result, noResponse(err)
	}
	return result, nil
}

// open sends a request on a connection of its own, and returns the body of a reply that is no failure.
func (c Client) open(ctx context.Context, method, route string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://yesman"+route, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	conn, err := instance.Dial(ctx, c.RunDir)
	if err != nil {
		return nil, err
	}
	transport := http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return conn, nil },
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		_ = conn.Close()
		return nil, noResponse(err)
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	message, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, noResponse(err)
	}
	return nil, errors.New(strings.TrimSpace(string(message)))
}

func noResponse(cause error) error {
	return fmt.Errorf("YesMan did not respond: %w; see 'yesman doctor'", cause)
}
