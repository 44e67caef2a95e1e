package page

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strconv"
	"strings"
)

// isFromOtherUser reports whether a request is known to come from a program of another
// user. Only Linux tells, and that is also where anybody can read a command line.
func isFromOtherUser(r *http.Request) bool {
	server, isTCP := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	client, err := netip.ParseAddrPort(r.RemoteAddr)
	if !isTCP || err != nil {
		return false
	}
	for _, file := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(file) // Other systems have none.
		if listsOtherUser(string(table), int(client.Port()), server.Port, os.Getuid()) {
			return true
		}
	}
	return false
}

// listsOtherUser reports whether a table of sockets gives a connection between two
// ports to another user. Root does not count: WSL's relay for a Windows browser runs as root.
func listsOtherUser(table string, from, to, self int) bool {
	const local, remote, user = 1, 2, 7 // columns
	fromEnd, toEnd := fmt.Sprintf(":%04X", from), fmt.Sprintf(":%04X", to)
	for line := range strings.Lines(table) {
		row := strings.Fields(line)
		isMeant := len(row) > user && strings.HasSuffix(row[local], fromEnd) && strings.HasSuffix(row[remote], toEnd)
		if isMeant && row[user] != "0" && row[user] != strconv.Itoa(self) {
			return true
		}
	}
	return false
}
