# shellcheck shell=bash disable=SC2154
# MongoDB's server, in a folder that the controller's container mounts.

find_mongod() {
	command -v "${MONGOD:-mongod}" || die "no mongod: put MongoDB 5.0 on PATH, or name it in MONGOD"
}

# mongod brings its libraries along, except the C library, which must match the guest's loader.
mongod_libraries() {
	ldd "$1" | sed -En '/^\s*lib(c|m|dl|rt|pthread|resolv)\.so/d; s/.* => (.*) \(0x.*/\1/p'
}

mongo_inputs() {
	local mongod library
	mongod=$(realpath "$(find_mongod)")
	cksum <"$mongod"
	mongod_libraries "$mongod" | while read -r library; do
		echo "${library##*/}"
		cksum <"$library"
	done
}

build_mongo() {
	local out=$1 mongod
	mongod=$(realpath "$(find_mongod)")
	mkdir "$out/bin" "$out/lib"
	cp "$mongod" "$out/bin/mongod"
	mongod_libraries "$mongod" | xargs --delimiter='\n' --no-run-if-empty cp --dereference --target-directory="$out/lib"
}
