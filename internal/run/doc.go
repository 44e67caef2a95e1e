// Package run is the state of an agent's work on one request, as plain functions
// of events and time. It has no goroutine, clock or lock, and does nothing itself.
//
// A [Run] is told what happens, and [Run.Review] says what is due: to tell of a
// stall, to send Continue, to sum the run up. A [Summary] is made from the history's
// records alone, so the notification, the page and the terminal agree with the history.
package run
