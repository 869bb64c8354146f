# shellcheck shell=bash disable=SC2154
# Slow steps run again only when their code or inputs change.

# cached NAME BUILDER INPUTS has BUILDER fill the folder $cache/NAME. INPUTS prints all
# that goes into it, besides the file that defines BUILDER. The key is written last, so
# a step that was interrupted starts afresh.
cached() {
	local name=$1 builder=$2 key
	key=$(cache_key "$builder" "$3")
	if [[ -d $cache/$name && -f $cache/$name.key && $(head -n 1 "$cache/$name.key") == "$key" ]]; then
		return
	fi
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
