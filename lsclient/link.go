package lsclient

import (
	"context"
	"crypto/tls"
	"net"
	"net/http/httptrace"
	"net/netip"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/experimental"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/stats"

	"yesman/lsclient/lspb"
)

const (
	tokenHeader = "x-codeium-csrf-token"
	// maxReplySize is the largest reply that is read; a larger one is refused.
	maxReplySize = 32 << 20
	// A fixed window spares each idle poll the pings that would size one.
	flowControlWindow = 4 << 20
)

func init() {
	// gRPC's own pool rounds a poll's reply up to a megabyte, and keeps that.
	experimental.SetDefaultBufferPool(mem.NewTieredBufferPool(256, 4<<10, 16<<10, 64<<10))
}

// Transport is a way of speaking to a server.
type Transport string

// The transports, best first.
const (
	GRPC         Transport = "gRPC over TLS"
	ConnectTLS   Transport = "Connect over TLS"
	ConnectPlain Transport = "Connect over plain HTTP"
)

func allTransports() []Transport { return []Transport{GRPC, ConnectTLS, ConnectPlain} }

type dialFunc func(ctx context.Context) (net.Conn, error)

type connection interface {
	grpc.ClientConnInterface
	Close() error
}

// link is one transport to one port. Streams have a connection of their own, so
// that neither their number nor a snapshot of megabytes holds up an answer.
type link struct {
	transport      Transport
	address        netip.AddrPort
	calls, streams connection
	// bulk reads long replies piece by piece, which gRPC cannot do.
	bulk *connectConn
}

func newLink(machine Machine, process Process, transport Transport, address netip.AddrPort) (*link, error) {
	dial := func(ctx context.Context) (net.Conn, error) { return machine.Dial(ctx, process.PID, address) }
	l := &link{transport: transport, address: address, bulk: newConnectConn(transport, address, process.token, dial)}
	for _, conn := range []*connection{&l.calls, &l.streams} {
		if transport != GRPC {
			*conn = newConnectConn(transport, address, process.token, dial)
			continue
		}
		native, err := newGRPCConn(address, process.token, dial)
		if err != nil {
			return nil, err
		}
		*conn = native
	}
	return l, nil
}

func (l *link) client() lspb.LanguageServerServiceClient {
	return lspb.NewLanguageServerServiceClient(l.calls)
}

func (l *link) streamClient() lspb.LanguageServerServiceClient {
	return lspb.NewLanguageServerServiceClient(l.streams)
}

func (l *link) close() {
	_ = l.calls.Close()
	_ = l.streams.Close()
	_ = l.bulk.Close()
}

// unverifiedTLS trusts any certificate. The server's is self-signed and shared
// by every install; what identifies it is that the port belongs to its process.
func unverifiedTLS() *tls.Config { return &tls.Config{InsecureSkipVerify: true} }

func newGRPCConn(address netip.AddrPort, token string, dial dialFunc) (*grpc.ClientConn, error) {
	return grpc.NewClient("passthrough:///"+address.String(),
		grpc.WithNoProxy(),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return dial(ctx) }),
		grpc.WithTransportCredentials(credentials.NewTLS(unverifiedTLS())),
		grpc.WithPerRPCCredentials(tokenCredentials(token)),
		grpc.WithUnaryInterceptor(markTurnedAway),
		grpc.WithStatsHandler(callReporter{}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxReplySize)),
		grpc.WithStaticStreamWindowSize(flowControlWindow),
		grpc.WithStaticConnWindowSize(flowControlWindow),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 2, MaxDelay: time.Second},
			MinConnectTimeout: callTimeout,
		}),
	)
}

type tokenCredentials string

func (t tokenCredentials) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{tokenHeader: string(t)}, nil
}

func (tokenCredentials) RequireTransportSecurity() bool { return true }

// callReporter makes gRPC call httptrace's WroteRequest, as net/http does for Connect, and notes trailers.
type callReporter struct{}

func (callReporter) HandleRPC(ctx context.Context, event stats.RPCStats) {
	switch event.(type) {
	case *stats.InTrailer:
		if had, wanted := ctx.Value(trailersKey{}).(*atomic.Bool); wanted {
			had.Store(true)
		}
	case *stats.OutPayload:
		if trace := httptrace.ContextClientTrace(ctx); trace != nil && trace.WroteRequest != nil {
			trace.WroteRequest(httptrace.WroteRequestInfo{})
		}
	}
}

func (callReporter) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context   { return ctx }
func (callReporter) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context { return ctx }
func (callReporter) HandleConn(context.Context, stats.ConnStats)                       {}
