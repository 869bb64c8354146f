# shellcheck shell=bash disable=SC2034
# Names and helpers that every part of the rig shares.

repo=$(realpath "${here:?}/../..")
cache=$(realpath --canonicalize-missing "${ACCTEST_LXD_CACHE:-$repo/.tools/lxd}")
marker=$cache/juju-rig.lock # tells a cache from a folder of the user's

# Each folder of acctest/lxd/juju is a version that JUJU can name.
juju=${JUJU:-3.6}

# The controller is on LXD, on Kubernetes, or on LXD with Kubernetes as a second cloud: lxd, k8s or both.
# Each version can have one of each up.
cloud=${ACCTEST_CLOUD:-lxd}
suffix=-$cloud
[[ $cloud != lxd ]] || suffix=

# What one controller writes. The namespace also sees it at $inner_state, a path
# that is short enough for LXD's socket.
state=$cache/$juju/state$suffix
inner_state=/run/juju-rig

# The bridge exists only inside the namespace, so it cannot clash with the host's networks.
bridge_address=10.217.0.1
store_port=8080
store_url=http://$bridge_address:$store_port

# The Kubernetes node's own bridge, which its pods join.
node_address=10.218.0.1

bases=(20.04:focal 22.04:jammy 24.04:noble)

has_lxd() {
	[[ $cloud != k8s ]]
}

has_kubernetes() {
	[[ $cloud != lxd ]]
}

say() {
	printf 'rig: %s\n' "$*" >&2
}

die() {
	say "$@"
	exit 1
}

# load_settings sets what differs between versions of Juju:
#   agent               the name of the agent's program, and of its systemd unit
#   agent_version       the version of the commit that go.mod names
#   database            mongo or dqlite
#   cgo, build_tags     CGO_ENABLED, and the tags that not every version takes
#   image_alias         the name under which Juju looks for a base's image, with VERSION or CODENAME for the base
#   bootstrap_flags     options of "juju bootstrap"
#   controller_config   KEY=VALUE for the controller
#   model_config        KEY=VALUE for every model
#   adapt_charm         a function that edits the store's copy of a charm, if this version would refuse the original
load_settings() {
	local known=("$here"/juju/*)
	[[ $juju != */* && -f $here/juju/$juju/settings.sh ]] || die "JUJU is \"$juju\": it must be one of ${known[*]##*/}"
	[[ $cloud =~ ^(lxd|k8s|both)$ ]] || die "ACCTEST_CLOUD is \"$cloud\": it must be lxd, k8s or both"
	! has_kubernetes || [[ $juju == 3.6 ]] || die "JUJU is $juju, but only 3.6 runs on the rig's Kubernetes"
	# shellcheck disable=SC2317
	adapt_charm() { :; }
	# shellcheck source=/dev/null
	source "$here/juju/$juju/settings.sh"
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
