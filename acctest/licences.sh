#!/bin/sh
# Gathers into one file the licences and notices of all that a program links
# for $GOOS and $GOARCH. They are read from Go's module cache.
#
#   licences.sh GO-PACKAGE FILE
set -eu

die() { printf '%s\n' "$*" >&2; exit 1; }

[ $# -eq 2 ] || die 'usage: licences.sh GO-PACKAGE FILE'
package=$1 output=$2
repo=$(dirname "$0")/..
export LC_ALL=C # the same order on every machine

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM

# list_packages prints "module version|module's folder|package's folder" for each linked package.
list_packages() {
	go_source="Go $(go -C "$repo" env GOVERSION)|$(go -C "$repo" env GOROOT)"
	go -C "$repo" list -deps -f '
		{{- if .Standard}}'"$go_source"'|{{.Dir}}
		{{- else if not .Module.Main}}{{with or .Module.Replace .Module}}{{.Path}} {{.Version}}|{{.Dir}}{{end}}|{{.Dir}}
		{{- end}}' "$package"
}

# list_folders adds the folders between each package and its module, whose licences cover it too.
list_folders() {
	while IFS='|' read -r module root folder; do
		while [ ${#folder} -ge ${#root} ]; do
			printf '%s|%s|%s\n' "$module" "$root" "$folder"
			folder=${folder%/*}
		done
	done
}

is_legal_text() {
	case ${1##*/} in
	*.go) false ;;
	[Ll][Ii][Cc][Ee][Nn][CcSs][Ee]* | COPYING* | COPYRIGHT* | NOTICE* | PATENTS*) [ -f "$1" ] ;;
	*) false ;;
	esac
}

list_texts() {
	while IFS='|' read -r module root folder; do
		for file in "$folder"/*; do
			! is_legal_text "$file" || printf '%s|%s|%s\n' "$module" "$root" "${file#"$root"/}"
		done
	done
}

modules_in() { cut -d'|' -f1 "$1" | sort -u; }

list_packages >"$work/packages"
list_folders <"$work/packages" | sort -u | list_texts >"$work/texts"
modules_in "$work/texts" >"$work/licensed"
unlicensed=$(modules_in "$work/packages" | comm -23 - "$work/licensed")
[ -z "$unlicensed" ] || die "$package links these, and no licence was found for them:" "$unlicensed"

{
	echo 'This program links the following. Each heading names a module, its version and a file of its source.'
	while IFS='|' read -r module root file; do
		printf '\n\n======== %s: %s\n\n' "$module" "$file"
		cat "$root/$file"
	done <"$work/texts"
} >"$work/result"
mkdir -p "$(dirname "$output")"
cp "$work/result" "$output"
