package notify

import (
	"fmt"
	"slices"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

var combase = windows.NewLazySystemDLL("combase.dll")

// The methods that every COM object starts with.
const (
	queryInterface = 0
	release        = 2
)

// object is a COM interface. Only as many of its methods exist as its type has.
type object struct{ methods *[16]uintptr }

func guid(text string) windows.GUID {
	id, err := windows.GUIDFromString(text)
	if err != nil {
		panic(err) // Each is a constant.
	}
	return id
}

// callCOM calls a function of combase.dll that returns an HRESULT.
//
//go:uintptrescapes
func callCOM(name string, args ...uintptr) error {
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
	return fmt.Errorf("%s failed with 0x%08X", what, uint32(result))
}

// startCOM lets any thread use COM without setting the thread up. beeep would
// take a thread that is set up already for a failure, and turn to PowerShell.
var startCOM = sync.OnceValue(func() error {
	var cookie uintptr
	return callCOM("CoIncrementMTAUsage", uintptr(unsafe.Pointer(&cookie)))
})

// scope makes a series of calls to the Windows Runtime, and owns every string and
// object that they yield. After the first failure, the later calls do nothing.
type scope struct {
	err      error
	releases []func()
}

// withScope releases all that use has made, and returns its first failure.
func withScope(use func(*scope)) error {
	s := scope{err: startCOM()}
	use(&s)
	for _, release := range slices.Backward(s.releases) {
		release()
	}
	return s.err
}

// text makes an HSTRING.
func (s *scope) text(text string) (handle uintptr) {
	if s.err != nil {
		return 0
	}
	var units []uint16
	if units, s.err = windows.UTF16FromString(text); s.err == nil {
		s.err = callCOM("WindowsCreateString", uintptr(unsafe.Pointer(&units[0])), uintptr(len(units)-1), uintptr(unsafe.Pointer(&handle)))
		s.releases = append(s.releases, func() { _ = callCOM("WindowsDeleteString", handle) })
	}
	return handle
}

// factory returns an interface of a class's static side.
func (s *scope) factory(class string, iid windows.GUID) (o *object) {
	if name := s.text(class); s.err == nil {
		s.err = callCOM("RoGetActivationFactory", name, uintptr(unsafe.Pointer(&iid)), uintptr(unsafe.Pointer(&o)))
	}
	return s.own(o)
}

// create makes an instance of a class.
func (s *scope) create(class string) (o *object) {
	if name := s.text(class); s.err == nil {
		s.err = callCOM("RoActivateInstance", name, uintptr(unsafe.Pointer(&o)))
	}
	return s.own(o)
}

// as returns another interface of the same object.
func (s *scope) as(o *object, iid windows.GUID) *object {
	return s.get(o, queryInterface, uintptr(unsafe.Pointer(&iid)))
}

// get calls a method that yields an object through its last argument.
//
//go:uintptrescapes
func (s *scope) get(o *object, method int, args ...uintptr) *object {
	var result *object
	s.callWithResult(o, method, args, uintptr(unsafe.Pointer(&result)))
	return s.own(result)
}

// callWithResult exists for its directive, which keeps the result in place during the call.
//
//go:uintptrescapes
func (s *scope) callWithResult(o *object, method int, args []uintptr, result uintptr) {
	s.call(o, method, append(args, result)...)
}

// call calls a method by its place in the interface.
//
//go:uintptrescapes
func (s *scope) call(o *object, method int, args ...uintptr) {
	if s.err == nil {
		result, _, _ := syscall.SyscallN(o.methods[method], append([]uintptr{o.address()}, args...)...)
		s.err = failure(fmt.Sprint("COM method ", method), result)
	}
}

func (s *scope) own(o *object) *object {
	if o != nil {
		s.releases = append(s.releases, func() { _, _, _ = syscall.SyscallN(o.methods[release], o.address()) })
	}
	return o
}

// address is safe to keep as a number, since no such object lives on a Go stack.
func (o *object) address() uintptr { return uintptr(unsafe.Pointer(o)) }
