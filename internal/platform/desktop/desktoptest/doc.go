// Package desktoptest plays a Linux desktop for tests, on a private D-Bus: a
// panel, a notification server and the services that keep a machine awake.
// Begin with Start. On other systems the package is empty.
package desktoptest
