#!/usr/bin/env bash
# run.sh [desktop] [tests] tries the Windows build under Wine 10, in a prefix and on
# a screen of its own. docs/dev/tested.md says what that proves, and what it cannot.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cd "$here/../.."
root=${XDG_CACHE_HOME:-$HOME/.cache}/yesman/wine10

fail() {
	echo "run.sh: $1" >&2
	exit 1
}

# shellcheck disable=SC2048 # The default is two words.
for part in ${*:-desktop tests}; do
	[[ $part == desktop || $part == tests ]] || fail "unknown part '$part'; use desktop or tests"
done
for program in Xvfb xdotool import; do
	command -v $program >/dev/null || fail "$program is missing; install xvfb, xdotool and imagemagick"
done

# Without Wine 10 on PATH, the script starts again with mounts of its own, which end with it.
if [[ ! ${WINE_ROOT:-} && ! $(wine --version 2>/dev/null) =~ ^wine-[1-9][0-9]\. ]]; then
	((EUID == 0)) || fail "Wine 10 is not on PATH, and setting it up in a folder of its own needs root"
	"$here/root.sh" "$root"
	WINE_ROOT=$root exec unshare --mount "$here/run.sh" "$@"
fi

unset TMPDIR # Debian's Wine crashes when it is set.
work=$(mktemp -d)

# enter_root puts the root's wine and wineserver on PATH. They see this folder and /tmp where they are.
enter_root() {
	for shared in /proc /dev /tmp "$PWD"; do
		mkdir -p "$WINE_ROOT$shared"
		mount --rbind "$shared" "$WINE_ROOT$shared"
	done
	mkdir "$work/bin"
	for program in wine wineserver; do
		# shellcheck disable=SC2016 # The variables are for the script that is written.
		printf '#!/bin/sh\nexec chroot "$WINE_ROOT" env --chdir="$PWD" /usr/bin/%s "$@"\n' $program >"$work/bin/$program"
		chmod +x "$work/bin/$program"
	done
	PATH=$work/bin:$PATH
}

make_prefix() {
	wine wineboot --init >/dev/null 2>&1
	# A desktop by the name of "shell" has a taskbar.
	wine reg add 'HKCU\Software\Wine\Explorer' /v Desktop /d shell /f >/dev/null
	wine reg add 'HKCU\Software\Wine\Explorer\Desktops' /v shell /d 1024x768 /f >/dev/null
	wineserver -w
	# Wine's services would otherwise hold the output of whichever program starts them.
	wineserver --persistent >/dev/null 2>&1
	wine cmd /c exit >/dev/null 2>&1
}

run_tests() {
	wine notepad >/dev/null 2>&1 & # It starts the desktop, which would hold a test's output too.
	# Wine's files are slow: the usual hundred random trees of a property test take it many minutes.
	export RAPID_CHECKS=${RAPID_CHECKS:-10}
	# shellcheck disable=SC2086 # These are lists of words.
	YESMAN_TEST_PROGRAM='C:\download\yesman.exe' go test -exec wine -vet=off -count=1 -timeout 30m ${TESTFLAGS:-} ${PACKAGES:-./...}
}

[[ ${WINE_ROOT:-} ]] && enter_root
export WINEPREFIX=$work/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' LC_ALL=C.UTF-8
export GOOS=windows GOARCH=amd64 CGO_ENABLED=0
GOCACHE=$(go env GOCACHE) && export GOCACHE
unset "${!XDG_@}" "${!YESMAN_@}" WAYLAND_DISPLAY # Windows programs would inherit them.
mkfifo "$work/display"
Xvfb -displayfd 3 -screen 0 1024x768x24 -nolisten tcp -noreset 3>"$work/display" 2>/dev/null &
screen=$!
trap 'set +e; wineserver -k; wineserver -w; kill $screen; rm -rf "$work"' EXIT
DISPLAY=:$(head -n 1 "$work/display")
export DISPLAY

make_prefix 2>/dev/null
# These are the two programs of a release's zip, without its icon and version resources.
download=$WINEPREFIX/drive_c/download
go build -trimpath -ldflags '-s -w' -o "$download/yesman.exe" ./cmd/yesman
go build -trimpath -ldflags '-s -w -H=windowsgui' -o "$download/yesmanw.exe" ./cmd/yesman

failed=0
# shellcheck disable=SC2048 # The default is two words.
for part in ${*:-desktop tests}; do
	case $part in
	desktop) "$here/desktop.sh" "$download/yesman.exe" "$PWD/bin/wine" || failed=1 ;;
	tests) run_tests || failed=1 ;;
	esac
done
exit $failed
