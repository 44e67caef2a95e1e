package demo

import (
	"context"

	"yesman/lsclient"
	"yesman/lsclient/sim"
)

// foreignProduct is the name in the simulated server's flags. It is not
// Antigravity's, or a YesMan that runs beside the demo would answer the demo's
// prompts and put them in the real history.
const foreignProduct = "yesman-demo"

// simulatedMachine has one server, and never looks at the process table. Even
// the demo's descendants may include a real Antigravity, as the editor that
// Settings… opens.
type simulatedMachine struct {
	lsclient.Machine
	server lsclient.Process
}

func newSimulatedMachine(local lsclient.Machine, server *sim.Process) simulatedMachine {
	launch := lsclient.Launch{Args: []string{"--app_data_dir", "antigravity (simulated)", "--csrf_token", server.Token}}
	process, _ := lsclient.Identify(int32(server.PID()), launch) // These flags settle it.
	return simulatedMachine{local, process}
}

func (m simulatedMachine) Scan(context.Context) (lsclient.Scan, error) {
	return lsclient.Scan{Servers: []lsclient.Process{m.server}}, nil
}
