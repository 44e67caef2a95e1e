#!/bin/sh
# notices.sh PROGRAM... prints the licences of Go and of the modules that are
# linked into these programs, and fails if one has none.
set -eu

section() { # TITLE DIR
	files=$(cd "$2" && find . -type f ! -path '*/testdata/*' ! -path './src/cmd/*' ! -name '*.go' \
		\( -iname 'licen[cs]e*' -o -iname 'unlicense*' -o -iname 'copying*' -o -iname 'notice*' -o -iname 'patents*' \) | LC_ALL=C sort)
	if [ -z "$files" ]; then
		echo "notices.sh: found no licence for $1 in $2" >&2
		exit 1
	fi
	echo "$files" | while read -r file; do
		printf '\n==== %s: %s ====\n\n' "$1" "${file#./}"
		cat "$2/$file"
	done
}

echo "YesMan is built with the software below, each part under its own licence."
echo "'go mod download MODULE@VERSION' fetches the source of each module."
section "Go $(go env GOVERSION)" "$(go env GOROOT)"
linked=$(go version -m "$@")
for module in $(echo "$linked" | awk '$1 == "dep" { print $2 "@" $3 }' | LC_ALL=C sort -u); do
	section "$module" "$(go list -m -f '{{.Dir}}' "${module%@*}")"
done
