package notify

import (
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"yesman/internal/platform/com"
)

func testApp(t *testing.T) alertsApp {
	t.Helper()
	class, err := windows.GenerateGUID()
	if err != nil {
		t.Fatal(err)
	}
	return alertsApp{id: "YesMan.Test", name: "Test", activator: class}
}

// The test asks COM for the class and calls Activate, as the shell does after a click.
func TestAClickReachesTheProcessThroughCOM(t *testing.T) {
	class := testApp(t).activator
	var clicked Action
	stop, err := listenForClicks(class, func(a Action) { clicked = a })
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	err = com.WithScope(func(s *com.Scope) {
		callback := s.Instance(class, iidUnknown, windows.CLSCTX_INPROC_SERVER|windows.CLSCTX_LOCAL_SERVER)
		const activate = 3
		s.Call(s.As(callback, iidActivationCallback), activate, 0, uintptr(unsafe.Pointer(windows.StringToUTF16Ptr("reject:p1"))), 0, 0)
	})
	if want := (Action{Reject, "p1"}); err != nil || clicked != want {
		t.Errorf("got %v, %v", clicked, err)
	}
}

func TestAScopeReleasesWhatItGotAndStopsAtAFailure(t *testing.T) {
	references := 0
	counted := &com.Object{Methods: new(com.Methods)}
	counted.Methods[com.QueryInterface] = windows.NewCallback(func(_ *com.Object, iid *windows.GUID, result *uintptr) uintptr {
		if *iid == iidToast2 {
			references++
		}
		return offer(counted, iidToast2, iid, result)
	})
	counted.Methods[com.Release] = windows.NewCallback(func(*com.Object) uintptr { references--; return 0 })
	err := com.WithScope(func(s *com.Scope) {
		s.As(s.As(counted, iidToast2), iidToast2)
		s.Call(s.As(counted, iidXMLDocument), loadXML, s.Text("never made"))
		if references != 2 {
			t.Errorf("it holds %d references", references)
		}
	})
	if references != 0 || err == nil || !strings.Contains(err.Error(), "0x80004002") {
		t.Errorf("%d references are left, and the error is %v", references, err)
	}
}

func TestTheRegistryKeysComeAndGo(t *testing.T) {
	app := testApp(t)
	if err := app.register(`C:\icon.png`); err != nil {
		t.Fatal(err)
	}
	key, err := registry.OpenKey(registry.CURRENT_USER, appIDsKey+app.id, registry.QUERY_VALUE)
	if err != nil {
		t.Fatal(err)
	}
	activator, _, err := key.GetStringValue("CustomActivator")
	_ = key.Close()
	if activator != app.activator.String() {
		t.Errorf("the activator is %q: %v", activator, err)
	}
	for range 2 {
		if err := app.unregister(); err != nil {
			t.Error(err)
		}
	}
	for _, path := range []string{appIDsKey + app.id, classesKey + activator} {
		if key, err := registry.OpenKey(registry.CURRENT_USER, path, registry.QUERY_VALUE); err == nil {
			_ = key.Close()
			t.Errorf("%s is left", path)
		}
	}
}

func TestWindowsMakesAToastOfTheXML(t *testing.T) {
	if err := probeToasts(); err != nil {
		t.Skip("this system has no toasts: ", err)
	}
	content, err := toastXML(heldMessage, "")
	if err != nil {
		t.Fatal(err)
	}
	if err := com.WithScope(func(s *com.Scope) { newToast(s, heldMessage.Tag, content) }); err != nil {
		t.Error(err)
	}
	if com.WithScope(func(s *com.Scope) { newToast(s, heldMessage.Tag, "<toast>") }) == nil {
		t.Error("broken XML was taken")
	}
}
