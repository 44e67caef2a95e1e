#!/usr/bin/env bash
# dist.sh VERSION writes the release to dist/: on Linux the Linux and Windows
# packages, and on a Mac YesMan.app. "make dist" runs it from the repository's
# root, with nfpm and go-winres on PATH and this system's program in bin/.
set -euo pipefail
umask 022
version=$1 root=$PWD packaging=$PWD/assets/packaging
work=$(mktemp -d)
trap 'rm -rf "$work" "$root"/cmd/yesman/rsrc_windows_*.syso' EXIT

if [[ ! $version =~ ^[0-9A-Za-z][0-9A-Za-z.+-]*$ ]]; then
	echo "dist.sh: the version '$version' cannot name a package; use one like v1.2.3" >&2
	exit 1
fi

# A package's version starts with a number, which a repository with no tag lacks.
if [[ $version =~ ^v?([0-9]+\.[0-9]+\.[0-9]+.*)$ ]]; then
	number=${BASH_REMATCH[1]}
else
	number=0.0.0+$version
fi

# For dpkg, 1.2.3-rc1 must sort before 1.2.3, and git's 1.2.3-4-gabcdef after it.
deb_version=$(sed -E 's/-([0-9]+)-g/+\1.g/; s/-dirty$/+dirty/; s/-/~/g' <<<"$number")

build() { # SYSTEM ARCHITECTURE OUTPUT [LINKER FLAG]
	GOOS=$1 GOARCH=$2 go build -trimpath -ldflags "-s -w -X main.version=$version ${4:-}" -o "$3" ./cmd/yesman
}

add_licences() { # PROGRAM
	cp LICENSE "$(dirname "$1")/LICENSE.txt"
	"$packaging/notices.sh" "$1" >"$(dirname "$1")/THIRD-PARTY-NOTICES.txt"
}

linux_archive() { # ARCHITECTURE
	local name=yesman_${number}_linux_$1
	build linux "$1" "$work/$name/yesman"
	add_licences "$work/$name/yesman"
	cp "$packaging"/{install.sh,yesman.desktop,yesman.service} "$work/$name"
	cp assets/icons/app.png "$work/$name/yesman.png"
	tar -czf "dist/$name.tar.gz" --owner=0 --group=0 --numeric-owner --sort=name -C "$work" "$name"
}

debian_package() { # ARCHITECTURE
	local from=$work/yesman_${number}_linux_$1 usr=$work/deb-$1/root/usr
	# The completions come from this system's program, as the other may not run here.
	COMPLETER=$root/bin/yesman DESTDIR=${usr%/usr} PREFIX=/usr "$from/install.sh" >/dev/null
	mv "$usr"/share/zsh/{site-functions,vendor-completions}
	mkdir -p "$usr/share/doc/yesman"
	cp LICENSE "$usr/share/doc/yesman/copyright"
	cp "$from/THIRD-PARTY-NOTICES.txt" "$usr/share/doc/yesman"
	(cd "$work/deb-$1" && GOARCH=$1 DEB_VERSION=$deb_version nfpm package \
		--config "$packaging/nfpm.yaml" --target "$root/dist/yesman_${number}_linux_$1.deb" >/dev/null)
}

windows_archive() { # ARCHITECTURE
	local name=yesman_${number}_windows_$1
	go-winres make --in "$packaging/winres.json" --out cmd/yesman/rsrc --arch "$1" --file-version "$number" --product-version "$number"
	build windows "$1" "$work/$name/yesman.exe"
	build windows "$1" "$work/$name/yesmanw.exe" -H=windowsgui
	add_licences "$work/$name/yesman.exe"
	zip -q -X -j "dist/$name.zip" "$work/$name"/*
}

macos_archive() {
	export CGO_ENABLED=1
	# The oldest macOS is that of Info.plist, not that of the machine that builds.
	export CGO_CFLAGS="-O2 -mmacosx-version-min=12.0" CGO_LDFLAGS=-mmacosx-version-min=12.0
	build darwin arm64 "$work/arm64"
	build darwin amd64 "$work/amd64"
	"$packaging/bundle.sh" "$number" dist "$work/arm64" "$work/amd64"
	ditto -c -k --keepParent dist/YesMan.app "dist/yesman_${number}_macos_universal.zip"
}

rm -rf dist
mkdir dist
if [[ $(uname) == Darwin ]]; then
	macos_archive
	(cd dist && shasum -a 256 yesman_* >SHA256SUMS)
else
	export CGO_ENABLED=0
	for architecture in amd64 arm64; do
		linux_archive $architecture
		debian_package $architecture
		windows_archive $architecture
	done
	(cd dist && sha256sum yesman_* >SHA256SUMS)
fi
ls -1 dist
