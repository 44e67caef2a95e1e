package lstest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"yesman/lsclient/lspb"
)

var programNames = map[string]string{
	"linux":   "language_server_linux_x64",
	"darwin":  "language_server_macos_arm",
	"windows": "language_server_windows_x64.exe",
}

// Process is a server in a process of its own. Its methods are those of
// [Server], carried out one at a time; after a failure they do nothing.
type Process struct {
	// Token is for checking that it shows nowhere.
	Token string
	// Address is that of its TLS port.
	Address string

	command *exec.Cmd
	dir     string

	mu       sync.Mutex
	orders   *json.Encoder
	receipts *json.Decoder
	err      error
}

// Spawn starts this program again as a language server, and returns once that
// listens. See [IsChild].
func Spawn(options Options) (*Process, error) {
	dir, err := os.MkdirTemp("", "simulated-server")
	if err != nil {
		return nil, err
	}
	server := New(options)
	args, environment := server.Launch()
	p := &Process{Token: server.token, dir: dir, command: exec.Command(filepath.Join(dir, programNames[runtime.GOOS]), args...)}
	p.command.Env, p.command.Stderr = os.Environ(), os.Stderr
	for name, value := range environment {
		p.command.Env = append(p.command.Env, name+"="+value)
	}
	if err := p.start(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start a simulated server: %w", err), os.RemoveAll(dir))
	}
	if p.Address = p.send(order{Options: &options, Token: server.token}).Address; p.Err() != nil {
		p.Kill()
		return nil, p.Err()
	}
	return p, nil
}

func (p *Process) start() error {
	stdin, inErr := p.command.StdinPipe()
	stdout, outErr := p.command.StdoutPipe()
	if err := errors.Join(inErr, outErr, placeProgram(p.command.Path)); err != nil {
		return err
	}
	p.orders, p.receipts = json.NewEncoder(stdin), json.NewDecoder(stdout)
	return p.command.Start()
}

// placeProgram makes this program available at path. Only Linux names a process
// after a symbolic link.
func placeProgram(path string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if runtime.GOOS == "linux" {
		return os.Symlink(self, path)
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	return os.WriteFile(path, program, 0o700)
}

// PID is the process's id.
func (p *Process) PID() int { return p.command.Process.Pid }

// Kill ends the process without warning. It may be called again.
func (p *Process) Kill() {
	_ = p.command.Process.Kill()
	_ = p.command.Wait()
	_ = os.RemoveAll(p.dir)
}

// Err returns the first failure to reach the process.
func (p *Process) Err() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.err
}

func (p *Process) send(o order) (result receipt) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.err != nil {
		return result
	}
	err := p.orders.Encode(o)
	if err == nil {
		err = p.receipts.Decode(&result)
	}
	if err != nil {
		p.err = fmt.Errorf("the simulated server has ended: %w", err)
	}
	return result
}

// encode panics on a message that a script built wrongly.
func encode(message proto.Message) []byte {
	encoded, err := proto.Marshal(message)
	if err != nil {
		panic(err)
	}
	return encoded
}

// Put is [Server.Put].
func (p *Process) Put(conversations ...Conversation) { p.send(order{Put: conversations}) }

// Open is [Server.Open].
func (p *Process) Open(folders ...string) { p.send(order{Open: new(append([]string{}, folders...))}) }

// SetFaults is [Server.SetFaults].
func (p *Process) SetFaults(faults Faults) { p.send(order{Faults: &faults}) }

// SetQuota is [Server.SetQuota].
func (p *Process) SetQuota(summary *lspb.QuotaSummary) { p.send(order{Quota: encode(summary)}) }

// Append is [Server.Append].
func (p *Process) Append(id string, steps ...*lspb.Step) int {
	encoded := make([][]byte, len(steps))
	for i, step := range steps {
		encoded[i] = encode(step)
	}
	return p.send(order{ID: id, Append: encoded}).Index
}

// AcceptInIDE is [Server.AcceptInIDE].
func (p *Process) AcceptInIDE(id string, index int) { p.send(order{ID: id, InIDE: &index}) }

// Answers is [Server.Answers].
func (p *Process) Answers(n int, patience time.Duration) []Answer {
	return p.send(order{Answers: &n, Wait: patience}).Answers
}

// Calls is [Server.Calls].
func (p *Process) Calls() map[Method]int { return p.send(order{}).Calls }
