# shellcheck shell=bash disable=SC2154
# Slow steps run again only when their code or inputs change.

# cached NAME BUILDER INPUTS has BUILDER fill the folder $cache/NAME. INPUTS prints all
# that goes into it, besides the file that defines BUILDER. The key is written last, so
# a step that was interrupted starts afresh.
#
# Runs share the cache, so they take turns at a step. Each then keeps a shared lock on the
# key, which its controller inherits, so that no folder is replaced while it is in use.
cached() {
	local name=$1 builder=$2 key turn in_use
	key=$(cache_key "$builder" "$3")
	exec {turn}>"$cache/$name.lock"
	flock --nonblock "$turn" || { say "waiting for another run to build $name" && flock "$turn"; }
	if ! [[ -d $cache/$name && -f $cache/$name.key && $(head -n 1 "$cache/$name.key") == "$key" ]]; then
		rebuild "$name" "$builder" "$key"
	fi
	exec {in_use}<"$cache/$name.key"
	flock --shared "$in_use"
	exec {turn}>&-
}

rebuild() {
	local name=$1 builder=$2 key=$3
	flock --nonblock "$cache/$name.key" true ||
		die "$cache/$name is out of date, but a controller or another run is using it: take that down first"
	say "building $name"
	remove "$cache/$name.key" "${cache:?}/$name"
	mkdir "$cache/$name"
	"$builder" "$cache/$name"
	printf '%s\nbuilt %s\n' "$key" "$(date +%s.%N)" >"$cache/$name.key"
}

# An input that cannot be read is an error, and not a shorter key.
cache_key() (
	set -e
	shopt -s extdebug inherit_errexit
	read -r _ _ file < <(declare -F "$1")
	{
		cat "$file"
		"$2"
	} | sha256sum
)

# build_of names one build of a step. Two with the same key may differ, as a mirror moves on.
build_of() {
	cat "$cache/$1.key"
}

# fingerprint describes a folder wherever it is: its names, modes, links and contents.
fingerprint() (
	cd "$1" || exit
	find . -printf '%p %y %m %l\n' -type f -exec sha256sum {} + | LC_ALL=C sort
)
