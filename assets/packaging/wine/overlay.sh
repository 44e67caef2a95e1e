#!/bin/sh
# overlay.sh DIR writes DIR/overlay.json, with which "go build -overlay" stands
# in for what Wine 8 lacks. No release is built with it.
set -eu
dir=$1 here=$(cd "$(dirname "$0")" && pwd) std=$(go env GOROOT)/src
root=$(cd "$here/../../.." && pwd)

sed 's/) listenUnix(/) originalListenUnix(/; s/) dialUnix(/) originalDialUnix(/' "$std/net/unixsock_posix.go" >"$dir/unixsock.go"
sed 's/) listenTCP(/) originalListenTCP(/' "$std/net/tcpsock_posix.go" >"$dir/tcpsock.go"
sed 's/psnet.ConnectionsPidWithContext(/notedConnections(/; /^.psnet "/d' "$root/lsclient/machine.go" >"$dir/machine.go"
# Wine 8 says that it has made a link, and makes none. Tests skip when it fails.
sed 's/^func Symlink(.*{$/& return syscall.ERROR_PRIVILEGE_NOT_HELD/' "$std/os/file_windows.go" >"$dir/file.go"
cat >"$dir/overlay.json" <<END
{"Replace": {
  "$std/internal/syscall/windows/wine.go": "$here/delete.go.in",
  "$std/os/file_windows.go": "$dir/file.go",
  "$std/net/wine.go": "$here/net.go.in",
  "$std/net/unixsock_posix.go": "$dir/unixsock.go",
  "$std/net/tcpsock_posix.go": "$dir/tcpsock.go",
  "$root/lsclient/wine.go": "$here/lsclient.go.in",
  "$root/lsclient/machine.go": "$dir/machine.go"
}}
END
