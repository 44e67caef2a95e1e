package com

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

var combase = windows.NewLazySystemDLL("combase.dll")

// The methods that every COM object starts with.
const (
	QueryInterface = 0
	Release        = 2
)

// Object is a COM interface. Only as many of its methods exist as its type has.
type Object struct{ Methods *Methods }

// Methods is the table of an interface, with room for the longest that is called.
type Methods [24]uintptr

// GUID parses a constant in braces.
func GUID(text string) windows.GUID {
	id, err := windows.GUIDFromString(text)
	if err != nil {
		panic(err) // Each is a constant.
	}
	return id
}

// Call calls a function of combase.dll that returns an HRESULT.
//
//go:uintptrescapes
func Call(name string, args ...uintptr) error {
	function := combase.NewProc(name)
	if err := function.Find(); err != nil {
		return err
	}
	result, _, _ := function.Call(args...)
	return failure(name, result)
}

func failure(what string, result uintptr) error {
	if int32(result) >= 0 {
		return nil
	}
	return fmt.Errorf("%s failed: %w (0x%08X)", what, syscall.Errno(uint32(result)), uint32(result))
}

// Start lets any thread use COM without setting the thread up. beeep would
// take a thread that is set up already for a failure, and turn to PowerShell.
var Start = sync.OnceValue(func() error {
	var cookie uintptr
	return Call("CoIncrementMTAUsage", uintptr(unsafe.Pointer(&cookie)))
})

// Scope makes a series of calls, and owns every string and
// object that they yield. After the first failure, the later calls do nothing.
type Scope struct {
	err      error
	releases []func()
}

// WithScope releases all that use has made, and returns its first failure.
func WithScope(use func(*Scope)) error {
	s := Scope{err: Start()}
	use(&s)
	for _, release := range slices.Backward(s.releases) {
		release()
	}
	return s.err
}

// Text makes an HSTRING.
func (s *Scope) Text(text string) (handle uintptr) {
	if s.err != nil {
		return 0
	}
	var units []uint16
	units, s.err = windows.UTF16FromString(text)
	if s.err == nil {
		s.err = Call("WindowsCreateString", uintptr(unsafe.Pointer(&units[0])), uintptr(len(units)-1), uintptr(unsafe.Pointer(&handle)))
		s.releases = append(s.releases, func() { _ = Call("WindowsDeleteString", handle) })
	}
	return handle
}

// Factory returns an interface of a class's static side.
func (s *Scope) Factory(class string, iid windows.GUID) (o *Object) {
	if name := s.Text(class); s.err == nil {
		s.err = Call("RoGetActivationFactory", name, uintptr(unsafe.Pointer(&iid)), uintptr(unsafe.Pointer(&o)))
	}
	return s.own(o)
}

// Instance makes an instance of a classic COM class, and returns one of its interfaces.
func (s *Scope) Instance(class, iid windows.GUID, context uint32) (o *Object) {
	if s.err == nil {
		s.err = Call("CoCreateInstance", uintptr(unsafe.Pointer(&class)), 0, uintptr(context), uintptr(unsafe.Pointer(&iid)), uintptr(unsafe.Pointer(&o)))
	}
	return s.own(o)
}

// Create makes an instance of a Runtime class.
func (s *Scope) Create(class string) (o *Object) {
	if name := s.Text(class); s.err == nil {
		s.err = Call("RoActivateInstance", name, uintptr(unsafe.Pointer(&o)))
	}
	return s.own(o)
}

// As returns another interface of the same object.
func (s *Scope) As(o *Object, iid windows.GUID) *Object {
	return s.Get(o, QueryInterface, uintptr(unsafe.Pointer(&iid)))
}

// Get calls a method that yields an object through its last argument.
//
//go:uintptrescapes
func (s *Scope) Get(o *Object, method int, args ...uintptr) *Object {
	var result *Object
	s.callWithResult(o, method, args, uintptr(unsafe.Pointer(&result)))
	return s.own(result)
}

// callWithResult exists for its directive, which keeps the result in place during the call.
//
//go:uintptrescapes
func (s *Scope) callWithResult(o *Object, method int, args []uintptr, result uintptr) {
	s.Call(o, method, append(args, result)...)
}

// Call calls a method by its place in the interface.
//
//go:uintptrescapes
func (s *Scope) Call(o *Object, method int, args ...uintptr) {
	if s.err == nil {
		result, _, _ := syscall.SyscallN(o.Methods[method], append([]uintptr{o.Address()}, args...)...)
		s.err = failure(fmt.Sprint("COM method ", method), result)
	}
}

func (s *Scope) own(o *Object) *Object {
	if o != nil {
		s.releases = append(s.releases, func() { _, _, _ = syscall.SyscallN(o.Methods[Release], o.Address()) })
	}
	return o
}

// Address is safe to keep as a number, since no such object lives on a Go stack.
func (o *Object) Address() uintptr { return uintptr(unsafe.Pointer(o)) }

// InApartment calls use on a thread that has COM set up as the shell wants it.
func InApartment(use func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := windows.CoInitializeEx(0, windows.COINIT_APARTMENTTHREADED|windows.COINIT_DISABLE_OLE1DDE)
	if err == nil || errors.Is(err, syscall.Errno(windows.S_FALSE)) {
		defer windows.CoUninitialize()
	}
	return use()
}
