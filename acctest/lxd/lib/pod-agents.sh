# shellcheck shell=bash disable=SC2154
# The two programs that only pods run.

pod_agents_inputs() {
	build_of "$juju/juju"
}

# Pebble has the version that Juju's own go.mod names.
build_pod_agents() {
	local out=$1
	cp "$cache/$juju/juju"/go.{mod,sum} "$out/"
	go_build "$out" '' containeragent
	GOWORK=off CGO_ENABLED=$cgo go -C "$out" build -mod=mod -buildvcs=false -ldflags='-s -w' github.com/canonical/pebble/cmd/pebble
}
