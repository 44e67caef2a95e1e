#!/bin/sh
# bundle.sh VERSION DIR PROGRAM... makes DIR/YesMan.app of one macOS program an architecture.
set -eu
version=$1 app=$2/YesMan.app here=$(dirname "$0")
shift 2

# macOS takes three numbers, and nothing else, for a version.
number=$(expr "$version" : 'v*\([0-9]*\.[0-9]*\.[0-9]*\)') || number=0.0.0

rm -rf "$app"
mkdir -p "$app/Contents/MacOS" "$app/Contents/Resources"
if [ $# -eq 1 ]; then
	cp "$1" "$app/Contents/MacOS/yesman"
else
	lipo -create -output "$app/Contents/MacOS/yesman" "$@"
fi
sed "s/@NUMBER@/$number/" "$here/Info.plist" >"$app/Contents/Info.plist"
cp "$here/../../../assets/icons/app.icns" "$app/Contents/Resources/yesman.icns"
cp "$here/../../../LICENSE" "$app/Contents/Resources/LICENSE.txt"
"$here/notices.sh" "$@" >"$app/Contents/Resources/THIRD-PARTY-NOTICES.txt"
if [ "$(uname)" = Darwin ]; then
	# With no signature at all, not even this ad hoc one, macOS calls a download damaged.
	codesign --force --sign - "$app"
	codesign --verify --strict "$app"
fi
