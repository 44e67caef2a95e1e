package notify

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/windows"

	"yesman/internal/platform/com"
)

var (
	iidUnknown            = com.GUID("{00000000-0000-0000-C000-000000000046}")
	iidClassFactory       = com.GUID("{00000001-0000-0000-C000-000000000046}")
	iidActivationCallback = com.GUID("{53E31837-6600-4A81-9395-75CFFE746F94}") // INotificationActivationCallback
)

// onClick hears of the clicks that Windows delivers, on threads of its own.
var onClick atomic.Pointer[func(Action)]

// listenForClicks serves the COM class through which Windows reports a click on a toast.
func listenForClicks(class windows.GUID, clicked func(Action)) (stop func(), err error) {
	if err := com.Start(); err != nil {
		return nil, err
	}
	onClick.Store(&clicked)
	const multipleUse = 1 // REGCLS_MULTIPLEUSE
	var cookie uint32
	err = com.Call("CoRegisterClassObject", uintptr(unsafe.Pointer(&class)), activatorFactory().Address(),
		windows.CLSCTX_LOCAL_SERVER, multipleUse, uintptr(unsafe.Pointer(&cookie)))
	if err != nil {
		return nil, err
	}
	return func() { _ = com.Call("CoRevokeClassObject", uintptr(cookie)) }, nil
}

// activatorFactory is made once, because Go never frees a callback.
var activatorFactory = sync.OnceValue(func() *com.Object {
	activate := func(_ *com.Object, _, key *uint16, _, _ uintptr) uintptr {
		if action, ok := parseKey(windows.UTF16PtrToString(key)); ok {
			(*onClick.Load())(action)
		}
		return uintptr(windows.S_OK)
	}
	activator := newObject(iidActivationCallback, windows.NewCallback(activate))

	createInstance := func(_, outer *com.Object, iid *windows.GUID, result *uintptr) uintptr {
		if outer != nil {
			*result = 0
			return uintptr(windows.CLASS_E_NOAGGREGATION)
		}
		return offer(activator, iidActivationCallback, iid, result)
	}
	lockServer := func(_ *com.Object, _ uintptr) uintptr { return uintptr(windows.S_OK) }
	return newObject(iidClassFactory, windows.NewCallback(createInstance), windows.NewCallback(lockServer))
})

// newObject makes a COM object with one interface. It lives as long as the
// process, so it counts no references.
func newObject(own windows.GUID, methods ...uintptr) *com.Object {
	o := &com.Object{Methods: new(com.Methods)}
	query := func(_ *com.Object, iid *windows.GUID, result *uintptr) uintptr { return offer(o, own, iid, result) }
	count := windows.NewCallback(func(*com.Object) uintptr { return 1 })
	copy(o.Methods[:], append([]uintptr{windows.NewCallback(query), count, count}, methods...))
	return o
}

// offer answers a request for the interface wanted of an object that has only own.
func offer(o *com.Object, own windows.GUID, wanted *windows.GUID, result *uintptr) uintptr {
	if *wanted != own && *wanted != iidUnknown {
		*result = 0
		return uintptr(windows.E_NOINTERFACE)
	}
	*result = o.Address()
	return uintptr(windows.S_OK)
}
