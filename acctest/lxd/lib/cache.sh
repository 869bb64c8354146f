# shellcheck shell=bash disable=SC2154
# Slow steps run again only when their code or inputs change.

# cached NAME BUILDER INPUT... has BUILDER fill the folder $cache/NAME. The key is
# written last, so a step that was interrupted starts afresh.
cached() {
	local name=$1 builder=$2 key
	key=$(cache_key "${@:2}")
	if [[ -d $cache/$name && -f $cache/$name.key && $(key_of "$name") == "$key" ]]; then
		return
	fi
	say "building $name"
	remove "$cache/$name.key" "${cache:?}/$name"
	mkdir "$cache/$name"
	"$builder" "$cache/$name"
	echo "$key" >"$cache/$name.key"
}

cache_key() {
	{
		declare -f "$1"
		printf '%s\n' "${@:2}"
	} | sha256sum
}

key_of() {
	cat "$cache/$1.key"
}

fingerprint() {
	find "$@" -type f -exec sha256sum {} + | LC_ALL=C sort
}
