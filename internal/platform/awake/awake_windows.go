package awake

import (
	"context"
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	kernel32             = windows.NewLazySystemDLL("kernel32.dll")
	powerCreateRequest   = kernel32.NewProc("PowerCreateRequest")
	powerSetRequest      = kernel32.NewProc("PowerSetRequest")
	getSystemPowerStatus = kernel32.NewProc("GetSystemPowerStatus")
)

// reasonContext is REASON_CONTEXT, of whose union only the simple string is used.
type reasonContext struct {
	version, flags uint32
	text           *uint16
	_              [2]uint32
	_              uintptr
}

// inhibit makes a power request, which "powercfg /requests" lists. It ends with its handle.
func inhibit(context.Context) (release func(), err error) {
	const simpleString, systemRequired, executionRequired = 1, 1, 3
	refusal := func(err error) error {
		return fmt.Errorf("the system refused the request: %w; switch off sleep in the power settings", err)
	}
	why := reasonContext{flags: simpleString, text: windows.StringToUTF16Ptr(reason)}
	request, _, err := powerCreateRequest.Call(uintptr(unsafe.Pointer(&why)))
	if windows.Handle(request) == windows.InvalidHandle {
		return nil, refusal(err)
	}
	release = func() { _ = windows.CloseHandle(windows.Handle(request)) }
	// Under Modern Standby, a program is frozen with the screen unless it makes the second request.
	for _, kind := range []uintptr{systemRequired, executionRequired} {
		if granted, _, err := powerSetRequest.Call(request, kind); granted == 0 {
			release()
			return nil, refusal(err)
		}
	}
	return release, nil
}

// powerStatus is SYSTEM_POWER_STATUS.
type powerStatus struct {
	acLine byte // 0 unplugged, 1 plugged in, 255 unknown
	_      [3]byte
	_      [2]uint32
}

// warning is about Modern Standby, which on battery drops every request five
// minutes after the time for sleep.
func warning() error {
	var status powerStatus
	if known, _, _ := getSystemPowerStatus.Call(uintptr(unsafe.Pointer(&status))); known != 0 && status.acLine == 0 {
		return errors.New("on battery, Windows may go to sleep all the same; plug the computer in")
	}
	return nil
}
