# shellcheck shell=bash disable=SC2154
# Juju's client and agents.

# They are built with this module's version of every dependency, and against the host's C library.
juju_inputs() {
	local compiler
	cat "$repo/go.mod" "$repo/go.sum"
	go -C "$repo" env GOVERSION GOOS GOARCH GOAMD64 GOEXPERIMENT GOFIPS140 GOFLAGS CC CGO_{C,CPP,LD}FLAGS
	compiler=$(go -C "$repo" env CC)
	$compiler --version # CC may hold options
	getconf GNU_LIBC_VERSION
}

# Juju's commands need modules that the provider does not, so they get a copy of go.mod.
build_juju() {
	local out=$1
	cp "$repo/go.mod" "$repo/go.sum" "$out/"
	CGO_ENABLED=1 go -C "$repo" build -mod=mod -modfile="$out/go.mod" -ldflags='-s -w' -o "$out/" \
		github.com/juju/juju/cmd/{juju,jujud,jujuc}
}
