package lstest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"yesman/lsclient/lspb"
)

// order is one line on a spawned server's standard input. The first has Options
// and Token; each later one has the arguments of one method.
type order struct {
	Options *Options
	Token   string

	Put     []Conversation
	Open    *[]string
	Faults  *Faults
	Quota   []byte
	ID      string
	Append  [][]byte
	InIDE   *int
	Answers *int
	Wait    time.Duration
}

// receipt is the line that answers an order.
type receipt struct {
	Address string
	Index   int
	Answers []Answer
	Calls   map[Method]int
}

// IsChild reports whether this process was started by [Spawn]. A program that
// spawns must check it first thing, and then call [RunChild].
func IsChild() bool {
	return strings.HasPrefix(filepath.Base(os.Args[0]), "language_server")
}

// RunChild plays the server until standard input ends, so it never outlives its
// parent. It returns an exit status.
func RunChild() int {
	if err := obey(json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)); !errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, "simulated server:", err)
		return 1
	}
	return 0
}

func obey(orders *json.Decoder, receipts *json.Encoder) error {
	var first order
	if err := orders.Decode(&first); err != nil {
		return err
	}
	server := New(*first.Options)
	server.token = first.Token
	var listeners Listeners
	for _, listener := range []*net.Listener{&listeners.LSP, &listeners.Plain, &listeners.TLS} {
		var err error
		if *listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			return err
		}
	}
	go func() { _ = server.Serve(context.Background(), listeners) }()
	for result := (receipt{Address: listeners.TLS.Addr().String()}); ; {
		var next order
		err := receipts.Encode(result)
		if err == nil {
			err = orders.Decode(&next)
		}
		if err == nil {
			result, err = server.carryOut(next)
		}
		if err != nil {
			return err
		}
	}
}

func (s *Server) carryOut(o order) (result receipt, err error) {
	switch {
	case o.Put != nil:
		s.Put(o.Put...)
	case o.Open != nil:
		s.Open(*o.Open...)
	case o.Faults != nil:
		s.SetFaults(*o.Faults)
	case o.Quota != nil:
		var summary lspb.QuotaSummary
		err = proto.Unmarshal(o.Quota, &summary)
		s.SetQuota(&summary)
	case o.Append != nil:
		steps := make([]*lspb.Step, len(o.Append))
		for i, encoded := range o.Append {
			steps[i] = &lspb.Step{}
			err = errors.Join(err, proto.Unmarshal(encoded, steps[i]))
		}
		result.Index = s.Append(o.ID, steps...)
	case o.InIDE != nil:
		s.AcceptInIDE(o.ID, *o.InIDE)
	case o.Answers != nil:
		result.Answers = s.Answers(*o.Answers, o.Wait)
	default:
		result.Calls = s.Calls()
	}
	return result, err
}
