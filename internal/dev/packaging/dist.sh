#!/usr/bin/env bash
# dist.sh VERSION writes the release to dist/: on Linux, through GoReleaser, the Linux
# and Windows packages, and on a Mac YesMan.app and its cask. "make dist" runs it from the
# repository's root, with goreleaser and go-winres on PATH and this system's program in bin/.
set -euo pipefail
umask 022
export VERSION=$1
packaging=internal/dev/packaging staged=bin/staged
trap 'rm -rf $staged bin/goreleaser cmd/yesman/rsrc_windows_*.syso' EXIT

if [[ ! $VERSION =~ ^[0-9A-Za-z][0-9A-Za-z.+-]*$ ]]; then
	echo "dist.sh: the version '$VERSION' cannot name a package; use one like v1.2.3" >&2
	exit 1
fi

# A package's version starts with a number, which a repository with no tag lacks.
if [[ $VERSION =~ ^v?([0-9]+\.[0-9]+\.[0-9]+.*)$ ]]; then
	export NUMBER=${BASH_REMATCH[1]}
else
	export NUMBER=0.0.0+$VERSION
fi

# A package manager sorts 1.2.3-rc1 before 1.2.3, and must sort git's 1.2.3-4-gabcdef after it.
PACKAGE_VERSION=$(sed -E 's/-([0-9]+)-g/+\1.g/; s/(\+.*)-dirty$/\1.dirty/; s/-dirty$/+dirty/' <<<"$NUMBER")
# The manifests name the GitHub repository whose release has the downloads.
REPOSITORY=${REPOSITORY:-${GITHUB_REPOSITORY:-OWNER/yesman}}
export PACKAGE_VERSION REPOSITORY

# GoReleaser has no key for this step. Scoop runs it at an update too, and names its command in $cmd.
add_scoop_uninstaller() { # MANIFEST
	# shellcheck disable=SC2016 # These are PowerShell's variables.
	local step='"pre_uninstall": "if ($cmd -eq '"'uninstall'"') { & (Join-Path $dir yesman.exe) connect --remove --all }",'
	STEP=$step awk '{ print } NR == 1 { print "    " ENVIRON["STEP"] }' "$1" >"$1.new"
	mv "$1.new" "$1"
}

linux_and_windows() {
	for shell in bash fish zsh; do
		bin/yesman completion $shell >$staged/$shell
	done
	go-winres make --in $packaging/winres.json --out cmd/yesman/rsrc --arch amd64,arm64 --file-version "$NUMBER" --product-version "$NUMBER"
	goreleaser release --snapshot --clean
	mv bin/goreleaser/{yesman_*,SHA256SUMS,winget,scoop} dist
	add_scoop_uninstaller dist/scoop/yesman.json
}

macos() {
	local zip=yesman_${NUMBER}_macos_universal.zip
	export CGO_ENABLED=1
	# The oldest macOS is that of Info.plist, not that of the machine that builds.
	export CGO_CFLAGS="-O2 -mmacosx-version-min=12.0" CGO_LDFLAGS=-mmacosx-version-min=12.0
	for architecture in arm64 amd64; do
		GOARCH=$architecture go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o $staged/$architecture ./cmd/yesman
	done
	$packaging/bundle.sh "$NUMBER" dist $staged/arm64 $staged/amd64
	ditto -c -k --keepParent dist/YesMan.app "dist/$zip"
	(cd dist && shasum -a 256 "$zip" >SHA256SUMS)
	mkdir dist/Casks
	sed "s|@NUMBER@|$NUMBER|; s|@VERSION@|$VERSION|; s|@REPOSITORY@|$REPOSITORY|; s|@SHA256@|$(cut -c 1-64 dist/SHA256SUMS)|" \
		$packaging/yesman.rb >dist/Casks/yesman.rb
}

rm -rf dist
mkdir -p dist $staged
if [[ $(uname) == Darwin ]]; then
	macos
else
	linux_and_windows
fi
ls -1 dist
if [[ $REPOSITORY == OWNER/* ]]; then
	echo "The manifests' addresses hold a placeholder. For a real release, set REPOSITORY=owner/name."
fi
