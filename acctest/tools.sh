#!/bin/sh
# Provides the programs that the Makefile's targets run.
#
#   tools.sh fetch VARIABLE PATH PACKAGE=VERSION   from conda-forge, if PATH is in $TOOLS
#   tools.sh install VARIABLE PATH PACKAGE@VERSION with "go install", if PATH is in $TOOLS
#   tools.sh build VARIABLE PATH GO-PACKAGE        from source, if PATH is in $BUILD
#
# Any other PATH is the user's own, set through VARIABLE, and is only checked.
set -eu

action=$1 variable=$2 path=$3 source=$4

say() { printf '%s\n' "$*" >&2; }
die() { say "$*"; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }

fetch() {
	prefix=${path%/bin/*}
	[ -e "$prefix/.complete" ] && return
	for installer in micromamba mamba conda ''; do
		have "$installer" && break
	done
	[ -n "$installer" ] ||
		die "Cannot fetch $source: install micromamba, mamba or conda, or set $variable to your own ${path##*/}."
	say "Fetching $source from conda-forge into $prefix"
	rm -rf "$prefix"
	"$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$source" >&2 ||
		die "$installer could not fetch $source. Set $variable to your own ${path##*/} to do without it."
	touch "$prefix/.complete"
}

install_go_tool() {
	[ -x "$path" ] && return
	have go || die "Cannot build ${path##*/}: install Go."
	say "Building $source into ${path%/*}"
	GOBIN=${path%/*} go install -ldflags='-s -w' "$source"
}

build() {
	have go || die "Cannot build ${path##*/}: install Go."
	if [ "$variable" = SANDBOX_BIN ]; then
		compiler=$(go env CC)
		have "${compiler%% *}" && [ "$(go env CGO_ENABLED)" = 1 ] ||
			die "Cannot build the sandbox: Juju's server needs cgo. Install a C compiler, and leave CGO_ENABLED unset."
	fi
	# Go records no commit in a linked worktree, or where GOFLAGS says not to. Outside a checkout this is empty.
	commit=$(git --git-dir=.git describe --always --dirty --abbrev=12 --exclude='*' 2>/dev/null) || true
	ldflags="-s -w -X terraform-provider-juju/juju/cli.commit=$commit"
	if [ -e "$path" ]; then
		go build -ldflags="$ldflags" -o "$path" "$source"
		return
	fi
	say "Building ${path##*/}. With an empty Go cache this compiles much of Juju, which takes up to 10 minutes on 2 cores."
	go build -v -ldflags="$ldflags" -o "$path" "$source" 2>&1 | show_progress
	[ -x "$path" ] || die "Could not build ${path##*/}."
}

# Counts the packages that "go build -v" lists, and passes on its errors.
show_progress() {
	compiled=0
	while IFS= read -r line; do
		case $line in
		'go: downloading '*) ;;
		*[[:space:]]*) say "$line" ;;
		*)
			compiled=$((compiled + 1))
			[ $((compiled % 100)) -ne 0 ] || say "  $compiled packages so far, now $line"
			;;
		esac
	done
}

case $action:$path in
"fetch:$TOOLS"/*) fetch ;;
"install:$TOOLS"/*) install_go_tool ;;
"build:$BUILD"/*) build ;;
*) have "$path" && [ -x "$(command -v "$path")" ] || die "$variable is $path, which is not a program." ;;
esac
