package sim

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
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"yesman/lsclient/lspb"
)

// order is one line on a spawned server's standard input: the name of a method
// and the arguments that it uses. The first has Options and Token.
type order struct {
	Serial int
	Method string

	Options       Options
	Token         string
	Conversations []Conversation
	Faults        Faults
	ID            string
	Texts         []string
	Messages      [][]byte // encoded steps, or a quota
	Index, Number int
	Wait          time.Duration
}

// receipt is the line that answers the order of the same serial number.
type receipt struct {
	Serial  int
	Address string
	Number  int
	Answers []Answer
	Sent    []Sent
	Calls   map[Method]int
	State   State
}

// IsChild reports whether this process was started by [Spawn]. A program that
// spawns must check it first thing, and then call [RunChild].
func IsChild() bool {
	name := filepath.Base(os.Args[0])
	return strings.HasPrefix(name, "language_server") || strings.TrimSuffix(name, ".exe") == "agy"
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
	server := New(first.Options)
	server.token = first.Token
	var listeners Listeners
	for _, listener := range []*net.Listener{&listeners.LSP, &listeners.Plain, &listeners.TLS} {
		var err error
		*listener, err = net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
	}
	go func() { _ = server.Serve(context.Background(), listeners) }()
	var writing sync.Mutex
	reply := func(o order, result receipt) {
		writing.Lock()
		defer writing.Unlock()
		result.Serial = o.Serial
		_ = receipts.Encode(result) // If the parent has gone, the next read ends this process.
	}
	reply(first, receipt{Address: listeners.TLS.Addr().String()})
	for {
		var next order
		if err := orders.Decode(&next); err != nil {
			return err
		}
		go func() { reply(next, server.carryOut(next)) }() // One that waits must not hold up a hook's.
	}
}

func (s *Server) carryOut(o order) (result receipt) {
	switch o.Method {
	case "Put":
		s.Put(o.Conversations...)
	case "Open":
		s.Open(o.Texts...)
	case "SetFaults":
		s.SetFaults(o.Faults)
	case "SetQuota":
		s.SetQuota(decodeAll[lspb.QuotaSummary](o.Messages)[0])
	case "Append":
		result.Number = s.Append(o.ID, decodeAll[lspb.Step](o.Messages)...)
	case "Replace":
		s.Replace(o.ID, o.Index, decodeAll[lspb.Step](o.Messages)[0])
	case "End":
		s.End(o.ID, Ending(o.Number), decodeAll[lspb.Step](o.Messages)...)
	case "Write":
		s.Write(o.ID, o.Texts[0])
	case "Print":
		s.Print(o.ID, o.Index, o.Texts[0])
	case "Finish":
		s.Finish(o.ID, o.Index, o.Number)
	case "AcceptInIDE":
		s.AcceptInIDE(o.ID, o.Index)
	case "OnAccept":
		s.locked(func() { s.awaitsHook, result.Number = true, len(s.answers) })
	case "proceed":
		s.proceed(o.ID, o.Index)
	case "Answers":
		result.Answers = s.Answers(o.Number, o.Wait)
	case "Messages":
		result.Sent = s.Messages(o.Number, o.Wait)
	case "Calls":
		result.Calls = s.Calls()
	case "State":
		result.State = s.State(o.ID)
	case "BytesSent":
		result.Number = s.BytesSent()
	}
	return result
}

// decodeAll and encodeAll panic on a message that a script built wrongly.
func decodeAll[M any, P interface {
	*M
	proto.Message
}](encoded [][]byte) []*M {
	messages := make([]*M, len(encoded))
	for i := range messages {
		messages[i] = new(M)
		if err := proto.Unmarshal(encoded[i], P(messages[i])); err != nil {
			panic(err)
		}
	}
	return messages
}

func encodeAll[M proto.Message](messages ...M) [][]byte {
	encoded := make([][]byte, len(messages))
	for i, message := range messages {
		var err error
		encoded[i], err = proto.Marshal(message)
		if err != nil {
			panic(err)
		}
	}
	return encoded
}
