#!/usr/bin/env bash
# check.sh inspects the packages in dist/, and installs and tries those for this
# machine. It runs from the repository's root, and writes only to a scratch folder.
set -euo pipefail
dist=$PWD/dist architecture=$(go env GOARCH)
work=$(mktemp -d)
home="$work/a home" # Paths with a space must work.
installed=$home/.local/bin/yesman

# as_user keeps a command from the real user's files, desktop and Antigravity.
as_user() {
	env -i PATH="$PATH" HOME="$home" DBUS_SESSION_BUS_ADDRESS="unix:path=$work/no-bus" YESMAN_SERVERS_UNDER=$$ "$@"
}
trap 'as_user "$work/quitter" quit 2>/dev/null || true; rm -rf "$work"' EXIT

expect() { # WHAT COMMAND...
	if ! "${@:2}"; then
		echo "FAIL  $1" >&2
		exit 1
	fi
	echo "ok    $1"
}

not() { ! "$@"; }
prints() { [[ $("${@:2}") == *"$1"* ]]; } # TEXT COMMAND...
is_running() { as_user "$installed" status >/dev/null 2>&1; }
has_started() { # TIMES
	for _ in {1..100}; do
		is_running && [[ $(grep -sc msg=started "$home/.local/state/yesman/yesman.log") == "$1" ]] && return
		sleep 0.1
	done
	return 1
}

has_notices() { # PROGRAM NOTICES
	local linked module
	linked=$(go version -m "$1" | awk '$1 == "dep" { print $2 "@" $3 }')
	[[ $linked ]] || return 1
	for module in "Go $(go env GOVERSION)" $linked; do
		grep -qF "==== $module: " "$2" || return 1
	done
}

has_subsystem() { # PROGRAM NUMBER
	(($(od -An -tu2 -N2 -j $(($(od -An -tu4 -N4 -j 60 "$1") + 92)) "$1") == $2))
}

has_resources() { # PROGRAM
	go-winres extract --dir "$1.resources" "$1" &&
		grep -q RT_GROUP_ICON "$1.resources/winres.json" && grep -Eq '"ProductVersion": "[0-9]' "$1.resources/winres.json"
}

rpm_query() { # FORMAT ARCHITECTURE
	rpm --dbpath "$work/rpm" --query --queryformat "$1" --package "$dist"/*_"$2".rpm
}

names_sum() { # FOLDER FILE
	grep -rqiF "$(sha256sum <"$2" | cut -c 1-64)" "$1" && grep -rqF "/${2##*/}" "$1"
}

inspect() { # ARCHITECTURE
	local linux=$work/linux-$1 windows=$work/windows-$1 size
	mkdir "$linux"
	tar -xzf "$dist"/*_linux_"$1".tar.gz --strip-components=1 -C "$linux"
	unzip -q "$dist"/*_windows_"$1".zip -d "$windows"
	size=$(stat -c %s "$linux/yesman")
	expect "linux/$1: $size bytes is under 25 MB" test "$size" -lt 25000000
	expect "linux/$1: the notices are whole" has_notices "$linux/yesman" "$linux/THIRD-PARTY-NOTICES.txt"
	expect "linux/$1: the .deb has that program" cmp "$linux/yesman" <(dpkg-deb --fsys-tarfile "$dist"/*_"$1".deb | tar -xO ./usr/bin/yesman)
	expect "linux/$1: and that architecture" test "$(dpkg-deb --field "$dist"/*_"$1".deb Architecture)" = "$1"
	expect "linux/$1: the .rpm has that program" prints "$(sha256sum <"$linux/yesman" | cut -c 1-64)" rpm_query '[%{FILEDIGESTS} ]' "$1"
	expect "linux/$1: and says where the checkpoints are" prints yesman/checkpoints rpm_query '%{POSTUN}' "$1"
	expect "linux/$1: and takes the hooks out" prints 'connect --remove --all' rpm_query '%{PREUN}' "$1"
	expect "windows/$1: winget's manifest has the zip's sum" names_sum "$dist/winget" "$dist"/*_windows_"$1".zip
	expect "windows/$1: and so has Scoop's" names_sum "$dist/scoop" "$dist"/*_windows_"$1".zip
	expect "windows/$1: which takes the hooks out" grep -rq '"pre_uninstall": .*connect --remove --all' "$dist/scoop"
	expect "windows/$1: the notices are whole" has_notices "$windows/yesman.exe" "$windows/THIRD-PARTY-NOTICES.txt"
	expect "windows/$1: yesman.exe has a console" has_subsystem "$windows/yesman.exe" 3
	expect "windows/$1: yesmanw.exe has none" has_subsystem "$windows/yesmanw.exe" 2
	for program in yesman.exe yesmanw.exe; do
		expect "windows/$1: $program has an icon and a version" has_resources "$windows/$program"
	done
}

accepts_a_command() { # PROGRAM
	local test=TestAcceptsFromASeparateServer
	# A test that is skipped, or not there at all, is no failure to "go test".
	YESMAN_TEST_PROGRAM=$1 go test ./internal/dev/e2e -run "^$test\$" -count=1 -v | tee "$work/test.log" &&
		grep -q "^--- PASS: $test " "$work/test.log"
}

try_debian_package() {
	local root=$work/root
	local dpkg=(env -u SUDO_USER PATH="$PATH:/usr/sbin:/sbin" dpkg --root="$root" --log="$work/dpkg.log" --force-not-root --force-script-chrootless)
	mkdir -p "$root"/var/lib/dpkg/{info,updates}
	touch "$root/var/lib/dpkg/status"
	"${dpkg[@]}" --install "$dist"/*_"$architecture".deb
	expect "the .deb's menu entry is valid" desktop-file-validate "$root/usr/share/applications/yesman.desktop"
	expect "the .deb's program accepts a command from a separate server" accepts_a_command "$root/usr/bin/yesman"
	expect "removing it says where the checkpoints are" prints yesman/checkpoints "${dpkg[@]}" --remove yesman
	expect "dpkg removes it" test ! -e "$root/usr/bin/yesman"
}

try_install_script() {
	local script=$work/linux-$architecture/install.sh
	mkdir "$home"
	cp "${script%/*}/yesman" "$work/quitter"
	as_user "$script"
	expect "the menu entry names the program" grep -qxF "Exec=\"$installed\"" "$home/.local/share/applications/yesman.desktop"
	as_user "$installed" autostart on
	as_user "$installed" connect --all
	as_user "$installed" run --headless >/dev/null &
	expect "the installed program starts" has_started 1
	as_user "$script"
	expect "an upgrade restarts it" has_started 2
	as_user "$installed" pause --all
	as_user "$script"
	expect "also when it is paused" has_started 3
	expect "and keeps the pause" prints '"all_paused":true' as_user "$installed" status --json
	mkdir -p "$home/.local/state/yesman/checkpoints"
	expect "uninstalling says where the checkpoints are" prints "$home/.local/state/yesman/checkpoints" as_user "$script" --uninstall
	expect "it ends the app" not as_user "$work/quitter" status
	expect "and leaves only its records" test -z "$(find "$home" -type f ! -path '*/.local/state/yesman/*')"
	expect "which stay" test -s "$home/.local/state/yesman/yesman.log"
}

expect "every package has its checksum" diff <(sort "$dist/SHA256SUMS") <(cd "$dist" && sha256sum yesman_* | sort)
inspect amd64
inspect arm64
try_debian_package
try_install_script
