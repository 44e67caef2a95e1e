#!/usr/bin/env bash
# desktop.sh PROGRAM SCREENSHOTS uses YesMan as a person would, in the prefix that run.sh has made.
set -euo pipefail
download=$1 shots=$2
user=$WINEPREFIX/drive_c/users/$(id -un)
state=$user/AppData/Local/yesman
installed=$user/AppData/Local/Programs/YesMan
shortcut="$user/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/YesMan.lnk"
windows='HKCU\Software\Microsoft\Windows\CurrentVersion'
rm -rf "$shots"
mkdir -p "$shots"

# With its output in a file, a program gets no console and shows no message box.
# A pipe would do that too, but Wine hands it on to the app that "install" starts.
yesman() {
	local status=0
	wine "$program" "$@" >"$WINEPREFIX/output" 2>&1 || status=$?
	cat "$WINEPREFIX/output"
	return $status
}

value() { wine reg query "$1" /v "$2" 2>&1 | tr -d '\r'; }
processes() { wine wmic process get name | tr -cd '[:print:]\n'; }
installed_apps() { wine uninstaller --list 2>&1; }
shot() { import -window root "$shots/$1.png"; }

not() { ! "$@"; }
prints() { [[ $("${@:2}" || true) == *"$1"* ]]; } # TEXT COMMAND...
is_running() { yesman status >/dev/null; }
has_started() { (($(grep -c msg=started "$state/yesman.log") == $1)); } # TIMES
has_icon() { (($(import -window root -crop 12x12+1008+752 -format %k info:) > 1)); } # The bare taskbar has one colour.
has_state() { [[ $(yesman status --json) =~ \"name\":\"$1\",[^}]*\"state\":\"$2\" ]]; }

expect() { # WHAT COMMAND...
	local deadline=$((SECONDS + 30))
	until "${@:2}"; do
		if ((SECONDS > deadline)); then
			shot failure
			echo "FAIL  $1; see $shots/failure.png" >&2
			wine taskkill /f /im yesman.exe /im yesmanw.exe >/dev/null
			exit 1
		fi
		sleep 0.3
	done
	echo "ok    $1"
}

# Nothing outside Wine can read its menus, so clicks go by place, and each waits for the drawing.
click() { xdotool mousemove "$1" "$2" click 1 sleep 1.5; }
open_menu() { sleep 3 && click 1012 758; }
click_row() { click 900 $((746 - 17 * $1 - 9 * $2)); } # ITEMS SEPARATORS that lie below
click_last_workspace() { click_row 12 2; }
choose_first_in_submenu() { xdotool mousemove_relative -- -300 0 click 1 sleep 1.5; } # It opens to the left.

tray() {
	program=$download
	wine "$program" demo >"$shots/demo.log" 2>&1 &
	expect "the demo accepts a command from a separate process" grep -qs 'accepted  shop-api' "$shots/demo.log"
	expect "the command line reaches the app" has_state website on
	expect "the icon shows" has_icon
	sleep 3 # The demo's workspaces must take their places in the menu first.
	yesman pause 'C:\late' >/dev/null
	expect "and pauses a folder that is not open" has_state late paused
	open_menu
	click_last_workspace
	choose_first_in_submenu
	expect "a click on Resume works, in a submenu that was hidden" not has_state late paused
	open_menu # That workspace is hidden again, which leaves website in its place.
	click_last_workspace
	shot submenu
	choose_first_in_submenu
	expect "a click on Pause works" has_state website paused
	yesman away off >/dev/null
	open_menu
	click_row 11 1
	expect "a click on Pause all works" prints '"all_paused":true' yesman status --json
	open_menu # In a pause Away releases no prompt, so it does not ask first.
	click_row 10 1
	expect "a click on Away works" prints '"away":true' yesman status --json
	open_menu
	shot paused
	click_row 0 0
	expect "a click on Quit works" not is_running
	expect "and takes the icon away" not has_icon
	expect "and the process ends" not prints yesman processes
}

double_click() {
	wine start /unix "$download" run >/dev/null 2>&1
	expect "a start with arguments runs" is_running
	expect "and keeps its console" prints conhost processes
	yesman quit
	wine start /unix "$download" >/dev/null 2>&1
	expect "a double-click starts the app" is_running
	expect "it leaves no console" not prints conhost processes
	expect "and an icon" has_icon
}

# in_dialog NAME PROGRAM [ARG...] starts a program that cannot print, and closes its message box.
in_dialog() {
	wine start /wait /unix "${@:2}" >/dev/null 2>&1 &
	sleep 5 && shot "$1"
	expect "$1: a message box waits" kill -0 $!
	xdotool mousemove 512 384 click 1 key Return
	expect "$1: Enter closes it" not test -d /proc/$!
}

installation() {
	wine reg add 'HKCU\Environment' /v Path /t REG_EXPAND_SZ /d '%USERPROFILE%\bin;C:\other' /f >/dev/null
	local path_before
	path_before=$(value 'HKCU\Environment' Path)
	yesman install
	program=$installed/yesman.exe
	expect "install starts its copy" prints yesmanw.exe processes
	expect "in place of the running one" not prints yesman.exe processes
	expect "it takes requests" is_running
	expect "yesmanw.exe is the released one" cmp "$installed/yesmanw.exe" "${download%/*}/yesmanw.exe"
	expect "the Run key names it" prints 'Programs\YesMan\yesmanw.exe"' value "$windows\Run" YesMan
	expect "PATH has it" prints 'REG_EXPAND_SZ    %USERPROFILE%\bin;C:\other;C:\users' value 'HKCU\Environment' Path
	expect "Installed apps lists it" prints YesMan installed_apps
	in_dialog already-running "$installed/yesmanw.exe"

	yesman autostart off
	expect "autostart off clears the Run key" not prints yesmanw value "$windows\Run" YesMan
	yesman pause --all
	program=$download yesman install
	expect "an upgrade restarts the app" has_started 4
	expect "with its pause" prints '"all_paused":true' yesman status --json
	expect "and leaves launch at login off" prints off yesman autostart status
	yesman quit
	yesman autostart on
	expect "autostart on names yesmanw.exe" prints yesmanw.exe value "$windows\Run" YesMan
	wine start /unix "$shortcut" >/dev/null 2>&1
	expect "the Start menu entry starts it" is_running

	mkdir -p "$state/checkpoints"
	in_dialog uninstall "$installed/yesmanw.exe" uninstall
	expect "uninstall ends the app" not prints yesman processes
	expect "and removes its own folder" test ! -e "$installed"
	expect "the Start menu entry" test ! -e "$shortcut"
	expect "the Run key's value" not prints yesmanw value "$windows\Run" YesMan
	expect "the Installed apps entry" not prints YesMan installed_apps
	expect "PATH is as it was" test "$(value 'HKCU\Environment' Path)" = "$path_before"
	expect "the log stays" test -e "$state/yesman.log"
	program=$download
	expect "uninstalling says where the checkpoints are" prints 'AppData\Local\yesman\checkpoints' yesman uninstall
}

tray
double_click
installation
