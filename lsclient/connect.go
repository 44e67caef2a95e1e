package lsclient

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"

	"connectrpc.com/connect"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// connectConn carries the generated gRPC client's calls over the Connect
// protocol. The untyped messages are those of grpc.ClientConnInterface.
type connectConn struct {
	baseURL string
	token   string
	http    *http.Transport
}

func newConnectConn(transport Transport, address netip.AddrPort, token string, dial dialFunc) *connectConn {
	scheme := "https://"
	if transport == ConnectPlain {
		scheme = "http://"
	}
	return &connectConn{baseURL: scheme + address.String(), token: token, http: &http.Transport{
		DialContext:         func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) },
		TLSClientConfig:     unverifiedTLS(),
		TLSHandshakeTimeout: callTimeout,
		DisableCompression:  true,
		MaxIdleConnsPerHost: 16,
	}}
}

func (c *connectConn) roundTrip(request *http.Request) (*http.Response, error) {
	request.Header.Set(tokenHeader, c.token)
	return c.http.RoundTrip(request)
}

// Do sends one request. Unlike an http.Client, it follows no redirect.
func (c *connectConn) Do(request *http.Request) (*http.Response, error) {
	response, err := c.roundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusServiceUnavailable {
		_ = response.Body.Close()
		return nil, connect.NewError(connect.Code(turnedAway), errors.New(response.Status))
	}
	if response.ContentLength > maxReplySize {
		_ = response.Body.Close()
		return nil, connect.NewError(connect.CodeResourceExhausted, errors.New("the reply is past the size limit"))
	}
	return response, nil
}

func (c *connectConn) client(via connect.HTTPClient, method string) *connect.Client[[]byte, []byte] {
	return connect.NewClient[[]byte, []byte](via, c.baseURL+method,
		connect.WithCodec(encodedProto{}),
		connect.WithReadMaxBytes(maxReplySize),
		connect.WithAcceptCompression("gzip", nil, nil))
}

func (c *connectConn) Invoke(ctx context.Context, method string, request, reply any, _ ...grpc.CallOption) error {
	body, err := proto.Marshal(request.(proto.Message))
	if err != nil {
		return err
	}
	response, err := c.client(c, method).CallUnary(ctx, connect.NewRequest(&body))
	if err != nil {
		return asStatus(err)
	}
	return proto.Unmarshal(*response.Msg, reply.(proto.Message))
}

func (c *connectConn) NewStream(ctx context.Context, _ *grpc.StreamDesc, method string, _ ...grpc.CallOption) (grpc.ClientStream, error) {
	return &connectStream{ctx: ctx, client: c.client(c, method)}, nil
}

func (c *connectConn) Close() error {
	c.http.CloseIdleConnections()
	return nil
}

// connectStream has the methods that a generated server-streaming call uses.
type connectStream struct {
	grpc.ClientStream
	ctx     context.Context
	client  *connect.Client[[]byte, []byte]
	replies *connect.ServerStreamForClient[[]byte]
}

func (s *connectStream) SendMsg(request any) error {
	body, err := proto.Marshal(request.(proto.Message))
	if err != nil {
		return err
	}
	s.replies, err = s.client.CallServerStream(s.ctx, connect.NewRequest(&body))
	if err != nil {
		return asStatus(err)
	}
	return nil
}

func (s *connectStream) CloseSend() error { return nil }

func (s *connectStream) RecvMsg(reply any) error {
	if s.replies.Receive() {
		return proto.Unmarshal(*s.replies.Msg(), reply.(proto.Message))
	}
	defer s.replies.Close()
	if err := s.replies.Err(); err != nil {
		return asStatus(err)
	}
	return io.EOF
}

// asStatus gives a Connect error the gRPC code of the same number.
func asStatus(err error) error {
	code := codes.Code(connect.CodeOf(err))
	if !connect.IsWireError(err) && (code == codes.Unknown || code == codes.InvalidArgument) {
		code = codes.Unavailable
	}
	return status.Error(code, err.Error())
}

// encodedProto is a Connect codec for messages that are already encoded.
type encodedProto struct{}

func (encodedProto) Name() string { return "proto" }

func (encodedProto) Marshal(message any) ([]byte, error) { return *message.(*[]byte), nil }

func (encodedProto) Unmarshal(data []byte, message any) error {
	*message.(*[]byte) = append([]byte(nil), data...) // Connect reuses its buffer.
	return nil
}
