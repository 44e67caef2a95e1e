package instance

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"github.com/gofrs/flock"
	"golang.org/x/sys/windows"
)

// Windows gets a named pipe because logging off leaves a Unix socket's file
// behind, and on some machines nothing can remove it.

const pipeBuffer = 64 << 10

func spareLock(string) *flock.Flock { return nil }

type pipeName string

func (pipeName) Network() string  { return "pipe" }
func (n pipeName) String() string { return string(n) }

// userPipe returns the name of the pipe for runDir, and the user who must own it.
func userPipe(runDir string) (pipeName, *windows.SID, error) {
	token, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return "", nil, fmt.Errorf("cannot tell the current user: %w", err)
	}
	return pipeName(`\\.\pipe\yesman-` + token.User.Sid.String() + "-" + fingerprint(runDir)), token.User.Sid, nil
}

// pipeConn is one end of a pipe. os.File gives an overlapped handle deadlines.
type pipeConn struct {
	*os.File
}

func newPipeConn(handle windows.Handle, name pipeName) pipeConn {
	return pipeConn{os.NewFile(uintptr(handle), string(name))}
}

func (c pipeConn) LocalAddr() net.Addr  { return pipeName(c.Name()) }
func (c pipeConn) RemoteAddr() net.Addr { return pipeName(c.Name()) }

// dial returns ErrAlreadyRunning while every instance of the pipe is taken.
func dial(_ context.Context, runDir string) (net.Conn, error) {
	name, user, err := userPipe(runDir)
	if err != nil {
		return nil, err
	}
	// An anonymous client cannot be impersonated by whoever made the pipe.
	handle, err := windows.CreateFile(windows.StringToUTF16Ptr(string(name)), windows.GENERIC_READ|windows.GENERIC_WRITE, 0, nil,
		windows.OPEN_EXISTING, windows.FILE_FLAG_OVERLAPPED|windows.SECURITY_SQOS_PRESENT|windows.SECURITY_ANONYMOUS, 0)
	if errors.Is(err, windows.ERROR_PIPE_BUSY) {
		return nil, ErrAlreadyRunning
	} else if err != nil {
		return nil, unreachable(err)
	}
	if err := checkOwner(handle, user); err != nil {
		_ = windows.CloseHandle(handle)
		return nil, fmt.Errorf("cannot trust the pipe %s: %w", name, err)
	}
	return newPipeConn(handle, name), nil
}

// checkOwner matters because any user can make a pipe of any free name.
func checkOwner(pipe windows.Handle, user *windows.SID) error {
	descriptor, err := windows.GetSecurityInfo(pipe, windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	owner, _, err := descriptor.Owner()
	if err != nil {
		return err
	}
	if owner == nil || !owner.Equals(user) {
		return errors.New("it belongs to another user")
	}
	return nil
}

// pipe is a listener. It always keeps one instance open for the next client, so
// that the name is never free.
type pipe struct {
	name   pipeName
	access *windows.SECURITY_DESCRIPTOR

	closing windows.Handle // an event that ends a waiting Accept
	close   sync.Once

	mu   sync.Mutex     // held by Accept while it waits
	next windows.Handle // invalid once closed
}

func listen(runDir string, _ *locks) (net.Listener, error) {
	name, user, err := userPipe(runDir)
	if err != nil {
		return nil, err
	}
	// The owner is named because an elevated process would make it the administrators.
	access, err := windows.SecurityDescriptorFromString(fmt.Sprintf("O:%[1]sD:P(A;;GA;;;%[1]s)", user))
	if err != nil {
		return nil, err
	}
	p := &pipe{name: name, access: access}
	p.next, err = p.create(windows.FILE_FLAG_FIRST_PIPE_INSTANCE)
	if errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		return nil, fmt.Errorf("the pipe %s is taken: %w", name, ErrAlreadyRunning)
	} else if err != nil {
		return nil, err
	}
	if p.closing, err = windows.CreateEvent(nil, 1, 0, nil); err != nil {
		_ = windows.CloseHandle(p.next)
		return nil, err
	}
	return p, nil
}

func (p *pipe) create(flags uint32) (windows.Handle, error) {
	attributes := windows.SecurityAttributes{SecurityDescriptor: p.access}
	attributes.Length = uint32(unsafe.Sizeof(attributes))
	return windows.CreateNamedPipe(windows.StringToUTF16Ptr(string(p.name)), windows.PIPE_ACCESS_DUPLEX|windows.FILE_FLAG_OVERLAPPED|flags,
		windows.PIPE_TYPE_BYTE|windows.PIPE_REJECT_REMOTE_CLIENTS, windows.PIPE_UNLIMITED_INSTANCES, pipeBuffer, pipeBuffer, 0, &attributes)
}

func (p *pipe) Accept() (net.Conn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.next == windows.InvalidHandle {
		return nil, net.ErrClosed
	}
	if err := p.awaitClient(); err != nil {
		return nil, err
	}
	next, err := p.create(0)
	if err != nil {
		_ = windows.DisconnectNamedPipe(p.next)
		return nil, err
	}
	connected := p.next
	p.next = next
	return newPipeConn(connected, p.name), nil
}

func (p *pipe) awaitClient() error {
	done, err := windows.CreateEvent(nil, 1, 0, nil)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(done) }()
	// Windows writes to this after the call returns, so it must not lie on a stack, which moves.
	overlapped := &windows.Overlapped{HEvent: done}
	var pinner runtime.Pinner
	pinner.Pin(overlapped)
	defer pinner.Unpin()
	err = windows.ConnectNamedPipe(p.next, overlapped)
	if errors.Is(err, windows.ERROR_IO_PENDING) {
		if first, _ := windows.WaitForMultipleObjects([]windows.Handle{done, p.closing}, false, windows.INFINITE); first != windows.WAIT_OBJECT_0 {
			_ = windows.CancelIoEx(p.next, overlapped)
		}
		err = windows.GetOverlappedResult(p.next, overlapped, new(uint32), true)
	}
	switch {
	case errors.Is(err, windows.ERROR_OPERATION_ABORTED):
		return net.ErrClosed
	case errors.Is(err, windows.ERROR_PIPE_CONNECTED), errors.Is(err, windows.ERROR_NO_DATA):
		return nil // The client came before the call, and may have left again.
	}
	return err
}

func (p *pipe) Close() error {
	p.close.Do(func() {
		_ = windows.SetEvent(p.closing)
		p.mu.Lock()
		defer p.mu.Unlock()
		_ = windows.CloseHandle(p.next)
		_ = windows.CloseHandle(p.closing)
		p.next = windows.InvalidHandle
	})
	return nil
}

func (p *pipe) Addr() net.Addr { return p.name }
