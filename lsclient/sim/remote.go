package sim

import (
	"time"

	"yesman/lsclient/lspb"
)

// Put is [Server.Put].
func (p *Process) Put(conversations ...Conversation) {
	p.send(order{Method: "Put", Conversations: conversations})
}

// Open is [Server.Open].
func (p *Process) Open(folders ...string) { p.send(order{Method: "Open", Texts: folders}) }

// SetFaults is [Server.SetFaults].
func (p *Process) SetFaults(faults Faults) { p.send(order{Method: "SetFaults", Faults: faults}) }

// SetQuota is [Server.SetQuota].
func (p *Process) SetQuota(summary *lspb.QuotaSummary) {
	p.send(order{Method: "SetQuota", Messages: encodeAll(summary)})
}

// Append is [Server.Append].
func (p *Process) Append(id string, steps ...*lspb.Step) int {
	return p.send(order{Method: "Append", ID: id, Messages: encodeAll(steps...)}).Number
}

// Replace is [Server.Replace].
func (p *Process) Replace(id string, index int, step *lspb.Step) {
	p.send(order{Method: "Replace", ID: id, Index: index, Messages: encodeAll(step)})
}

// End is [Server.End].
func (p *Process) End(id string, ending Ending, steps ...*lspb.Step) {
	p.send(order{Method: "End", ID: id, Number: int(ending), Messages: encodeAll(steps...)})
}

// Write is [Server.Write].
func (p *Process) Write(id, text string) {
	p.send(order{Method: "Write", ID: id, Texts: []string{text}})
}

// Print is [Server.Print].
func (p *Process) Print(id string, index int, output string) {
	p.send(order{Method: "Print", ID: id, Index: index, Texts: []string{output}})
}

// Finish is [Server.Finish].
func (p *Process) Finish(id string, index, exit int) {
	p.send(order{Method: "Finish", ID: id, Index: index, Number: exit})
}

// AcceptInIDE is [Server.AcceptInIDE].
func (p *Process) AcceptInIDE(id string, index int) {
	p.send(order{Method: "AcceptInIDE", ID: id, Index: index})
}

// Answers is [Server.Answers].
func (p *Process) Answers(n int, patience time.Duration) []Answer {
	return p.send(order{Method: "Answers", Number: n, Wait: patience}).Answers
}

// Messages is [Server.Messages].
func (p *Process) Messages(n int, patience time.Duration) []Sent {
	return p.send(order{Method: "Messages", Number: n, Wait: patience}).Sent
}

// Calls is [Server.Calls].
func (p *Process) Calls() map[Method]int { return p.send(order{Method: "Calls"}).Calls }

// State is [Server.State].
func (p *Process) State(id string) State { return p.send(order{Method: "State", ID: id}).State }

// BytesSent is [Server.BytesSent].
func (p *Process) BytesSent() int { return p.send(order{Method: "BytesSent"}).Number }

// OnAccept is [Server.OnAccept]. It can be called once. The hook runs in this
// process, on a goroutine that ends with the server.
func (p *Process) OnAccept(hook func(Answer)) {
	seen := p.send(order{Method: "OnAccept"}).Number
	go func() {
		for p.Err() == nil {
			for _, answer := range p.Answers(seen, time.Minute) {
				seen++
				if answer.Runs {
					hook(answer)
					p.send(order{Method: "proceed", ID: answer.Conversation, Index: answer.Index})
				}
			}
		}
	}()
}
