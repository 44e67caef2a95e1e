package awake

import (
	"context"
	"errors"
	"runtime"

	"golang.org/x/sys/windows"
)

var setThreadExecutionState = windows.NewLazySystemDLL("kernel32.dll").NewProc("SetThreadExecutionState")

// inhibit holds a thread, since the request belongs to the thread that made it and ends with it.
func inhibit(context.Context) (release func(), err error) {
	const continuous, systemRequired = 0x80000000, 0x1
	granted, released := make(chan bool), make(chan struct{})
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		previous, _, _ := setThreadExecutionState.Call(continuous | systemRequired)
		granted <- previous != 0
		if previous != 0 {
			<-released
			_, _, _ = setThreadExecutionState.Call(continuous)
		}
	}()
	if !<-granted {
		return nil, errors.New("the system refused the request; switch off sleep in the power settings")
	}
	return func() { close(released) }, nil
}
