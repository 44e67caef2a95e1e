package sim

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
)

// Name is the name of the server's program.
func (s *Server) Name() string {
	isAgy := s.options.Generation == Hub || s.options.Generation == Terminal
	switch {
	case isAgy && runtime.GOOS == "windows":
		return "agy.exe"
	case isAgy:
		return "agy"
	case runtime.GOOS == "windows":
		return "language_server_windows_x64.exe"
	case runtime.GOOS == "darwin":
		return "language_server_macos_arm"
	}
	return "language_server_linux_x64"
}

// Process is a server in a process of its own. Its methods are those of
// [Server]; after a failure they do nothing.
type Process struct {
	// Token is for checking that it shows nowhere.
	Token string
	// Address is that of its TLS port.
	Address string

	command *exec.Cmd
	dir     string

	writing sync.Mutex
	orders  *json.Encoder

	mu      sync.Mutex
	serial  int
	awaited map[int]chan receipt
	err     error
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
	p := &Process{Token: server.token, dir: dir, command: exec.Command(filepath.Join(dir, server.Name()), args...)}
	p.command.Env, p.command.Stderr = os.Environ(), os.Stderr
	for name, value := range environment {
		p.command.Env = append(p.command.Env, name+"="+value)
	}
	if err := p.start(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start a simulated server: %w", err), os.RemoveAll(dir))
	}
	p.Address = p.send(order{Options: options, Token: server.token}).Address
	if p.Err() != nil {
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
	if err := p.command.Start(); err != nil {
		return err
	}
	p.orders, p.awaited = json.NewEncoder(stdin), map[int]chan receipt{}
	go p.receive(json.NewDecoder(stdout))
	return nil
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

// send waits for the receipt of one order. Others may be sent meanwhile.
func (p *Process) send(o order) receipt {
	result := make(chan receipt, 1)
	p.mu.Lock()
	if p.err != nil {
		p.mu.Unlock()
		return receipt{}
	}
	p.serial++
	o.Serial, p.awaited[p.serial] = p.serial, result
	p.mu.Unlock()

	p.writing.Lock()
	_ = p.orders.Encode(o) // A failure means that the process has ended, which receive notes.
	p.writing.Unlock()
	return <-result
}

func (p *Process) receive(receipts *json.Decoder) {
	for {
		var next receipt
		err := receipts.Decode(&next)
		p.mu.Lock()
		if err != nil {
			p.err = fmt.Errorf("the simulated server has ended: %w", err)
			for _, result := range p.awaited {
				close(result)
			}
			p.mu.Unlock()
			return
		}
		p.awaited[next.Serial] <- next
		delete(p.awaited, next.Serial)
		p.mu.Unlock()
	}
}
