#!/bin/sh
# install.sh [--uninstall] puts YesMan under PREFIX (by default ~/.local), or
# takes it away. On a Mac, YesMan.app goes in APPDIR (by default ~/Applications).
# With DESTDIR it only lays out files there, and leaves the running system alone.
#
# It finds what it installs beside itself, as in a release, or else in FROM.
set -eu
umask 022

fail() {
	echo "install.sh: $1" >&2
	exit 1
}

# absolute also expands the tilde that a shell leaves in "make install PREFIX=~/x".
absolute() {
	case $1 in
	/*) printf '%s\n' "${1%/}" ;;
	\~ | \~/*) printf '%s\n' "$HOME${1#?}" ;;
	*) printf '%s\n' "$PWD/$1" ;;
	esac
}

here=$(dirname "$0") system=$(uname) dest=${DESTDIR:-}
from=${FROM:-$here}
prefix=$(absolute "${PREFIX:-$HOME/.local}")
app=$(absolute "${APPDIR:-$HOME/Applications}")/YesMan.app
program=$prefix/bin/yesman
entry=$prefix/share/applications/yesman.desktop
icon=$prefix/share/icons/hicolor/256x256/apps/yesman.png
bash_completion=$prefix/share/bash-completion/completions/yesman
fish_completion=$prefix/share/fish/vendor_completions.d/yesman.fish
zsh_completion=$prefix/share/zsh/site-functions/_yesman
unit=$prefix/share/systemd/user/yesman.service
if [ "$prefix" = /usr ]; then
	unit=/usr/lib/systemd/user/yesman.service
fi

# put MODE PATH saves standard input. It renames, since a running program cannot be written to.
put() {
	mkdir -p "$(dirname "$dest$2")"
	cat >"$dest$2.new"
	chmod "$1" "$dest$2.new"
	mv -f "$dest$2.new" "$dest$2"
}

# naming_program TEMPLATE quotes the path, which needs no escapes once check_paths has passed.
naming_program() {
	PROGRAM=$program awk '{
		at = index($0, "/usr/bin/yesman")
		if (at) $0 = substr($0, 1, at - 1) "\"" ENVIRON["PROGRAM"] "\"" substr($0, at + 15)
		print
	}' "$1"
}

check_paths() {
	case $prefix$app in
	*[\"\`\$\\%]*) fail "a menu entry cannot name a path with any of \" \` \$ \\ %; choose another PREFIX" ;;
	esac
}

put_completion() { # SHELL PATH
	script=$("$from/yesman" completion "$1")
	printf '%s\n' "$script" | put 644 "$2"
}

put_files() {
	put_completion bash "$bash_completion"
	put_completion fish "$fish_completion"
	put_completion zsh "$zsh_completion"
	if [ "$system" = Darwin ]; then
		mkdir -p "$(dirname "$dest$app")"
		rm -rf "$dest$app"
		cp -R "$from/YesMan.app" "$dest$app"
		# Through a link, macOS would not know the program as part of its bundle.
		printf '#!/bin/sh\nexec "%s/Contents/MacOS/yesman" "$@"\n' "$app" | put 755 "$program"
		return
	fi
	put 755 "$program" <"$from/yesman"
	put 644 "$icon" <"$from/yesman.png"
	naming_program "$here/yesman.desktop" | put 644 "$entry"
	naming_program "$here/yesman.service" | put 644 "$unit"
}

has_service() { [ -e "${XDG_CONFIG_HOME:-$HOME/.config}/systemd/user/default.target.wants/yesman.service" ]; }

# replace_running restarts a running YesMan, with its pauses.
replace_running() {
	if ! status=$("$program" status --json 2>/dev/null); then
		echo "Start it from the menu or with 'yesman'. 'yesman autostart on' starts it at every login."
		return
	fi
	case $status in
	*'"simulated":true'*) return ;;
	esac
	is_service=false
	if [ "$system" = Linux ] && systemctl --user --quiet is-active yesman 2>/dev/null; then
		is_service=true
	fi
	"$program" quit --keep-pauses
	if $is_service; then
		systemctl --user daemon-reload
		systemctl --user restart yesman
	elif [ "$system" = Darwin ]; then
		open -n "$app"
	else
		(cd / && setsid "$program" </dev/null >/dev/null 2>&1 &)
	fi
	for _ in 1 2 3 4 5 6 7 8 9 10; do
		sleep 1
		if "$program" status >/dev/null 2>&1; then
			echo "Restarted the running YesMan."
			return
		fi
	done
	fail "the new YesMan did not start; run '$program' to see why"
}

install_all() {
	check_paths
	put_files
	echo "Installed $dest$program."
	if [ -z "$dest" ]; then
		replace_running
		case :$PATH: in
		*":$prefix/bin:"*) ;;
		*) echo "$prefix/bin is not on your PATH; add it there to use the 'yesman' command." ;;
		esac
	fi
}

uninstall_all() {
	outcome="Removed $dest$program. Your settings and history stay."
	if [ ! -e "$dest$program" ]; then
		outcome="There is no $dest$program. If YesMan was installed with another PREFIX, give that one."
	elif [ -z "$dest" ]; then
		"$program" quit 2>/dev/null || [ $? -eq 3 ] || echo "YesMan could not be ended; quit it from its menu." >&2
		"$program" autostart off || echo "The login entry could not be removed." >&2
		removed=$("$program" connect --remove --all) || echo "A terminal agent may still have YesMan's hook; take it out of the file named above." >&2
		printf '%s\n' "$removed" | grep '^Disconnected' || true
		if has_service; then
			systemctl --user disable yesman || echo "The systemd unit could not be disabled." >&2
		fi
	fi
	for file in "$program" "$entry" "$icon" "$unit" "$bash_completion" "$fish_completion" "$zsh_completion"; do
		rm -f "$dest$file"
	done
	if [ "$system" = Darwin ]; then
		rm -rf "$dest$app"
	fi
	echo "$outcome"
	mention_checkpoints
}

mention_checkpoints() {
	state=$HOME/.local/state
	if [ "$system" = Darwin ]; then
		state="$HOME/Library/Application Support"
	fi
	checkpoints=${YESMAN_HOME:-${XDG_STATE_HOME:-$state}/yesman}/checkpoints
	if [ -z "$dest" ] && [ -d "$checkpoints" ]; then
		echo "The checkpoints stay too. They are copies of your workspaces' files, secrets included; to delete them, remove $checkpoints."
	fi
}

case $system in
Linux | Darwin) ;;
*) fail "this is for Linux and macOS; on Windows, run 'yesman install'" ;;
esac
case $* in
'') install_all ;;
--uninstall) uninstall_all ;;
*) fail "unknown argument '$*'; use [PREFIX=DIR] install.sh [--uninstall]" ;;
esac
