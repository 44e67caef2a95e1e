package notify

import (
	"crypto/sha256"
	"encoding/hex"
)

// The interfaces of windows.ui.notifications.idl and windows.data.xml.dom.idl.
var (
	iidManagerStatics  = guid("{50AC103F-D235-4598-BBEF-98FE4D1A3AD4}")
	iidManagerStatics2 = guid("{7AB93C52-0E48-4750-BA9D-1A4113981847}")
	iidToastFactory    = guid("{04124B20-82C6-4229-B109-FD9ED4662B53}")
	iidToast2          = guid("{9DFB9FD1-143A-490E-90BF-B9FBA7132DE7}")
	iidXMLDocument     = guid("{F7F3A506-1E87-42D6-BCFB-B8C809FA5494}")
	iidXMLDocumentIO   = guid("{6CD0E74E-EE65-4489-9EBF-CA43E87BA637}")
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
	return withScope(func(s *scope) {
		notification := newToast(s, tag, content)
		notifier := s.get(s.factory(toastManager, iidManagerStatics), createToastNotifierWithID, s.text(appID))
		s.call(notifier, notifierShow, notification.address())
	})
}

func newToast(s *scope, tag, content string) *object {
	document := s.as(s.create("Windows.Data.Xml.Dom.XmlDocument"), iidXMLDocument)
	s.call(s.as(document, iidXMLDocumentIO), loadXML, s.text(content))

	factory := s.factory("Windows.UI.Notifications.ToastNotification", iidToastFactory)
	notification := s.get(factory, createToastNotification, document.address())
	labels := s.as(notification, iidToast2)
	s.call(labels, putTag, s.text(toastTag(tag)))
	s.call(labels, putGroup, s.text(toastGroup))
	return notification
}

func removeToast(appID, tag string) error {
	return withScope(func(s *scope) {
		s.call(toastHistory(s), removeGroupedTagWithID, s.text(toastTag(tag)), s.text(toastGroup), s.text(appID))
	})
}

func clearToasts(appID string) error {
	return withScope(func(s *scope) { s.call(toastHistory(s), clearWithID, s.text(appID)) })
}

// probeToasts fails where the system has no toasts, as under Wine.
func probeToasts() error { return withScope(func(s *scope) { toastHistory(s) }) }

func toastHistory(s *scope) *object {
	return s.get(s.factory(toastManager, iidManagerStatics2), getHistory)
}
