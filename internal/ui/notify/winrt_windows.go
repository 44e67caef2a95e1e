package notify

import (
	"crypto/sha256"
	"encoding/hex"

	"yesman/internal/platform/com"
)

// The interfaces of windows.ui.notifications.idl and windows.data.xml.dom.idl.
var (
	iidManagerStatics  = com.GUID("{50AC103F-D235-4598-BBEF-98FE4D1A3AD4}")
	iidManagerStatics2 = com.GUID("{7AB93C52-0E48-4750-BA9D-1A4113981847}")
	iidToastFactory    = com.GUID("{04124B20-82C6-4229-B109-FD9ED4662B53}")
	iidToast2          = com.GUID("{9DFB9FD1-143A-490E-90BF-B9FBA7132DE7}")
	iidXMLDocument     = com.GUID("{F7F3A506-1E87-42D6-BCFB-B8C809FA5494}")
	iidXMLDocumentIO   = com.GUID("{6CD0E74E-EE65-4489-9EBF-CA43E87BA637}")
)

// Their methods, by place. The first six of each are IInspectable's.
const (
	createToastNotifierWithID = 7  // IToastNotificationManagerStatics
	getHistory                = 6  // IToastNotificationManagerStatics2
	createToastNotification   = 6  // IToastNotificationFactory
	putTag                    = 6  // IToastNotification2
	putGroup                  = 8  // IToastNotification2
	notifierShow              = 6  // IToastNotifier
	removeGroupedTagWithID    = 8  // IToastNotificationHistory
	clearWithID               = 12 // IToastNotificationHistory
	loadXML                   = 6  // IXmlDocumentIO
)

const (
	toastManager = "Windows.UI.Notifications.ToastNotificationManager"
	// An application with no package can remove a toast only by its tag and a group.
	toastGroup = "yesman"
)

// toastTag fits any tag into the 16 characters that every Windows 10 takes.
func toastTag(tag string) string {
	sum := sha256.Sum256([]byte(tag))
	return hex.EncodeToString(sum[:8])
}

// showToast replaces any toast of that application with the same tag.
func showToast(appID, tag, content string) error {
	return com.WithScope(func(s *com.Scope) {
		notification := newToast(s, tag, content)
		notifier := s.Get(s.Factory(toastManager, iidManagerStatics), createToastNotifierWithID, s.Text(appID))
		s.Call(notifier, notifierShow, notification.Address())
	})
}

func newToast(s *com.Scope, tag, content string) *com.Object {
	document := s.As(s.Create("Windows.Data.Xml.Dom.XmlDocument"), iidXMLDocument)
	s.Call(s.As(document, iidXMLDocumentIO), loadXML, s.Text(content))

	factory := s.Factory("Windows.UI.Notifications.ToastNotification", iidToastFactory)
	notification := s.Get(factory, createToastNotification, document.Address())
	labels := s.As(notification, iidToast2)
	s.Call(labels, putTag, s.Text(toastTag(tag)))
	s.Call(labels, putGroup, s.Text(toastGroup))
	return notification
}

func removeToast(appID, tag string) error {
	return com.WithScope(func(s *com.Scope) {
		s.Call(toastHistory(s), removeGroupedTagWithID, s.Text(toastTag(tag)), s.Text(toastGroup), s.Text(appID))
	})
}

func clearToasts(appID string) error {
	return com.WithScope(func(s *com.Scope) { s.Call(toastHistory(s), clearWithID, s.Text(appID)) })
}

// probeToasts fails where the system has no toasts, as under Wine.
func probeToasts() error { return com.WithScope(func(s *com.Scope) { toastHistory(s) }) }

func toastHistory(s *com.Scope) *com.Object {
	return s.Get(s.Factory(toastManager, iidManagerStatics2), getHistory)
}
