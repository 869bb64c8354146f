# shellcheck shell=bash disable=SC2154
# Juju's client and agents.

# Only the types of cloud that the tests use are built in, because the SDKs of the others take minutes to compile.
common_tags=(minimal provider_{lxd,manual,kubernetes,maas})

# Juju has no setting that replaces these indexes everywhere, so the linker points them at the rig's store.
local_defaults=(
	"-X=github.com/juju/juju/environs/tools.DefaultBaseURL=$store_url/agents"
	"-X=github.com/juju/juju/environs/imagemetadata.DefaultUbuntuBaseURL=$store_url/images"
)

patch_file=$here/juju/$juju/juju.patch

# With cgo, the programs are linked against the host's C library.
juju_inputs() {
	local compiler
	cat "$here/juju/$juju/go.mod"
	[[ ! -f $patch_file ]] || cat "$patch_file"
	echo "$agent $database $cgo ${build_tags[*]} ${local_defaults[*]}"
	[[ $database != dqlite ]] || build_of dqlite
	go -C "$repo" env GOVERSION GOOS GOARCH GOAMD64 GOEXPERIMENT GOFIPS140 GOFLAGS CC CGO_{C,CPP,LD}FLAGS
	compiler=$(go -C "$repo" env CC)
	$compiler --version # CC may hold options
	getconf GNU_LIBC_VERSION
}

# Go completes a copy of go.mod with the versions that Juju's own go.mod names.
build_juju() {
	local out=$1
	cp "$here/juju/$juju/go.mod" "$out/"
	[[ ! -f $patch_file ]] || patch_juju "$out"
	if [[ $database == dqlite ]]; then
		build_with_dqlite "$out"
	else
		go_build "$out" '' juju jujuc "$agent"
	fi
	remove "$out/source"
}

# Go's module cache must not change, so a patched copy of Juju replaces the module.
patch_juju() {
	local out=$1 module=github.com/juju/juju original
	require_programs patch
	GOWORK=off go -C "$out" mod download "$module"
	original=$(GOWORK=off go -C "$out" list -mod=mod -m -f '{{.Dir}}' "$module")
	cp -r --no-preserve=mode "$original" "$out/source"
	patch --directory="$out/source" --strip=1 --fuzz=0 --batch --forward <"$patch_file"
	go -C "$out" mod edit -replace="$module=./source"
}

# go_build FOLDER LINKER-FLAGS PROGRAM...
go_build() {
	local out=$1 flags=$2 programs=("${@:3}") tags=("${common_tags[@]}" "${build_tags[@]}")
	GOWORK=off CGO_ENABLED=$cgo go -C "$out" build -mod=mod -buildvcs=false -tags="${tags[*]}" \
		-ldflags="-s -w ${local_defaults[*]} $flags" -o ./ "${programs[@]/#/github.com/juju/juju/cmd/}"
}

# Dqlite needs a later C library than the host's or the machines'. So the linker leaves dqlite's own symbols
# unchecked, and the agent starts through the loader that comes with it, which machines have in /opt/juju/lib.
# shellcheck disable=SC2089,SC2090 # Go splits these variables itself, and honours the quotes.
build_with_dqlite() (
	local out=$1 lib=/opt/juju/lib
	cp -a "$cache/dqlite/lib" "$out/"
	CGO_CFLAGS="$(go env CGO_CFLAGS) '-I$cache/dqlite/include'"
	CGO_LDFLAGS="$(go env CGO_LDFLAGS) '-L$cache/dqlite/lib' -Wl,--allow-shlib-undefined"
	export CGO_CFLAGS CGO_LDFLAGS CGO_LDFLAGS_ALLOW='(-Wl,-wrap,pthread_create)|(-Wl,-z,now)'
	go_build "$out" "-extldflags=-Wl,--dynamic-linker=$lib/ld-linux-x86-64.so.2,--disable-new-dtags,-rpath=$lib" "$agent"
	go_build "$out" '' juju jujuc
)
