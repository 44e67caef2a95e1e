#!/usr/bin/env bash
# run.sh [tests] [desktop] tries the Windows build under Wine, in a prefix and on
# a screen of its own. docs/install.md says what that proves, and what it cannot.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cd "$here/../../.."
shots=$PWD/bin/wine

for program in wine wineserver Xvfb xdotool import x86_64-w64-mingw32-ld; do
	if ! command -v $program >/dev/null; then
		echo "run.sh: $program is missing; install wine, wine64, xvfb, xdotool, imagemagick and binutils-mingw-w64-x86-64" >&2
		exit 1
	fi
done

work=$(mktemp -d)
export WINEPREFIX=$work/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' LC_ALL=C.UTF-8
export GOOS=windows GOARCH=amd64 CGO_ENABLED=0
unset "${!XDG_@}" "${!YESMAN_@}" WAYLAND_DISPLAY # Windows programs would inherit them.
mkfifo "$work/display"
Xvfb -displayfd 3 -screen 0 1024x768x24 -nolisten tcp -noreset 3>"$work/display" 2>/dev/null &
screen=$!
trap 'wineserver -k || true; wineserver -w; kill $screen; rm -rf "$work"' EXIT
DISPLAY=:$(head -n 1 "$work/display")
export DISPLAY

make_prefix() {
	wineboot --init >/dev/null 2>&1
	wine winecfg -v win10
	mkdir "$WINEPREFIX/drive_c/ports" # for net.go.in
	# Go needs ProcessPrng, which Wine 8 has only under an older name.
	printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$work/prng.def"
	x86_64-w64-mingw32-as -o "$work/empty.o" /dev/null
	x86_64-w64-mingw32-ld --shared -e 0 -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" "$work/empty.o" "$work/prng.def"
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
	# shellcheck disable=SC2086 # These are lists of words.
	YESMAN_TEST_PROGRAM='C:\download\yesman.exe' go test -overlay "$work/overlay.json" -exec wine -vet=off -count=1 \
		${TESTFLAGS:-} ${PACKAGES:-./...}
}

make_prefix
"$here/overlay.sh" "$work"
download=$WINEPREFIX/drive_c/download
go build -overlay "$work/overlay.json" -o "$download/yesman.exe" ./cmd/yesman

failed=0
# shellcheck disable=SC2048 # The default is two words.
for part in ${*:-desktop tests}; do
	case $part in
	desktop) "$here/desktop.sh" "$download/yesman.exe" "$shots" || failed=1 ;;
	tests) run_tests || failed=1 ;;
	*)
		echo "run.sh: unknown part '$part'; use tests or desktop" >&2
		exit 2
		;;
	esac
done
exit $failed
