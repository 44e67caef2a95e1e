package lsclient

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"yesman/internal/platform/lazy"
)

// Failure is the kind of a failed call. Every error from a [Server] wraps one.
type Failure string

// The kinds of failure.
const (
	ErrNotRunningHere Failure = "this server does not run the conversation"
	ErrNotRegistered  Failure = "the server expects no answer at that step"
	ErrRefused        Failure = "the server refused the call"
	ErrTokenRejected  Failure = "the server rejected its own token"
	ErrUnsupported    Failure = "the server lacks the call"
	ErrNoReply        Failure = "no usable reply came"
	ErrUnreadable     Failure = "the reply is too large or invalid"
)

func (f Failure) Error() string { return string(f) }

// FailureOf returns err's kind, whose text quotes nothing from the server.
func FailureOf(err error) Failure {
	kind, found := errors.AsType[Failure](err)
	if !found {
		return ErrNoReply
	}
	return kind
}

const (
	maxErrorText = 300
	// turnedAway stands in for the code Unavailable where the server itself gave it, before it did anything.
	// Otherwise that code means a broken connection, after which a call may have had its effect.
	turnedAway = codes.Aborted
)

// trailersKey holds the flag that [callReporter] sets when a call's trailers come.
type trailersKey struct{}

// markTurnedAway tells the server's own Unavailable from gRPC's, by the trailers or the HTTP status that came with it.
func markTurnedAway(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	var hadTrailers atomic.Bool
	err := invoke(context.WithValue(ctx, trailersKey{}, &hadTrailers), method, request, reply, conn, options...)
	if failure := status.Convert(err); failure.Code() == codes.Unavailable &&
		(hadTrailers.Load() || strings.Contains(failure.Message(), "received from server: 503")) {
		return status.Error(turnedAway, failure.Message())
	}
	return err
}

type callError struct {
	kind Failure
	text string
}

func (e callError) Error() string { return string(e.kind) + ": " + e.text }
func (e callError) Unwrap() error { return e.kind }

var oversizedStep = lazy.Regexp(`step at offset (\d+) larger than`)

// classify is the one place that reads the server's error texts, which is
// needed because its handlers give every error the code Unknown.
func classify(err error, token string) error {
	if err == nil {
		return nil
	}
	reply, isStatus := status.FromError(err)
	text, kind := reply.Message(), ErrRefused
	switch code := reply.Code(); {
	case strings.Contains(text, "run state not found"):
		kind = ErrNotRunningHere
	case strings.Contains(text, "input not registered"):
		kind = ErrNotRegistered
	case code == codes.ResourceExhausted, oversizedStep().MatchString(text), strings.Contains(text, "invalid UTF-8"):
		kind = ErrUnreadable
	case code == codes.Unauthenticated:
		kind = ErrTokenRejected
	case code == codes.Unimplemented:
		kind = ErrUnsupported
	case !isStatus, code == codes.Unavailable, code == codes.DeadlineExceeded, code == codes.Canceled, code == codes.Internal:
		kind = ErrNoReply
	}
	text = strings.ReplaceAll(text, token, "[token]")
	return callError{kind, strings.ToValidUTF8(text[:min(len(text), maxErrorText)], "")}
}

// oversizedIndex returns the step that err names as too large, or -1.
func oversizedIndex(err error) int {
	if match := oversizedStep().FindStringSubmatch(err.Error()); match != nil {
		if index, err := strconv.Atoi(match[1]); err == nil {
			return index
		}
	}
	return -1
}
