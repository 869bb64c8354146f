# shellcheck shell=bash disable=SC2034
# Names and helpers that every part of the rig shares.

repo=$(realpath "${here:?}/../..")
cache=$(realpath --canonicalize-missing "${ACCTEST_LXD_CACHE:-$repo/.tools/lxd}")
lock=$cache/juju-rig.lock

# What one controller writes. The namespace also sees it at $inner_state, a path
# that is short enough for LXD's socket.
state=$cache/state
inner_state=/run/juju-rig

# The bridge exists only inside the namespace, so it cannot clash with the host's networks.
bridge_address=10.217.0.1
store_port=8080
store_url=http://$bridge_address:$store_port

bases=(22.04:jammy 24.04:noble)
default_base=ubuntu@22.04

say() {
	printf 'rig: %s\n' "$*" >&2
}

die() {
	say "$@"
	exit 1
}

require_programs() {
	local program
	for program; do
		command -v "$program" >/dev/null || die "$program is not installed"
	done
}

# wait_for SECONDS CMD... polls until the command succeeds, and fails when the time is up.
wait_for() {
	local deadline=$((SECONDS + $1))
	until "${@:2}"; do
		((SECONDS < deadline)) || return 1
		sleep 0.2
	done
}

# remove never follows a mount out of the tree.
remove() {
	rm -rf --one-file-system "$@"
}
