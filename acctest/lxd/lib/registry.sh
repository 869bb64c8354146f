# shellcheck shell=bash disable=SC2154
# The images that pods run, as the store serves them: blobs/DIGEST, and manifests/NAME for each image.

registry_inputs() {
	build_of debian
	build_of mongo
	build_of "$juju/juju"
	build_of "$juju/pod-agents"
}

build_registry() {
	local out=$1 work=$1/work debian agents database
	mkdir -p "$out"/{blobs,manifests} "$work"
	debian=$(add_layer fill_debian_layer)
	agents=$(add_layer fill_agents_layer)
	database=$(add_layer fill_database_layer)
	# Juju gives its containers their commands. This one is for the container that holds a pod's namespaces.
	add_image default '"Cmd": ["sleep", "infinity"]' "$debian"
	add_image jujud-operator '"Entrypoint": ["sh", "-c"], "WorkingDir": "/var/lib/juju"' "$debian" "$agents"
	add_image juju-db '"Cmd": ["mongod"]' "$debian" "$database"
	remove "$work"
}

# Juju runs its containers as these users, by number.
fill_debian_layer() {
	local root=$1
	tar -C "$cache/debian" -c --exclude='./dev/*' --exclude='./var/lib/apt' --exclude='./var/lib/dpkg' --exclude='./var/cache' \
		--exclude='./usr/share/'{doc,locale,man} --exclude='./usr/lib/'{python3*,systemd,udev} . |
		tar -C "$root" -x --numeric-owner
	printf '%s\n' juju:x:170:170::/:/bin/bash sjuju:x:171:171::/:/bin/bash syslog:x:172:172::/:/usr/sbin/nologin >>"$root/etc/passwd"
	printf '%s\n' juju:x:170: sjuju:x:171: syslog:x:172: >>"$root/etc/group"
	label_as_ubuntu "$root" 24.04 noble
}

fill_agents_layer() {
	install -D -t "$1/opt" "$cache/$juju"/juju/{jujud,jujuc} "$cache/$juju"/pod-agents/{containeragent,pebble}
}

# Only the pod's probes call "mongo". The real shell is slower to start than they allow on a busy machine.
fill_database_layer() {
	local root=$1
	mkdir -p "$root"/{opt,usr/local/bin}
	cp -a "$cache/mongo" "$root/opt/"
	cat >"$root/usr/local/bin/mongod" <<-'END'
		#!/bin/sh
		LD_LIBRARY_PATH=/opt/mongo/lib exec /opt/mongo/bin/mongod "$@"
	END
	cat >"$root/usr/local/bin/mongo" <<-'END'
		#!/bin/bash
		: <"/dev/tcp/127.0.0.1/${1#--port=}"
	END
	chmod +x "$root"/usr/local/bin/*
}

# add_layer has a function fill a folder, and prints the layer's digest.
add_layer() (
	set -e
	mkdir "$work/$1"
	"$1" "$work/$1"
	tar -C "$work/$1" -c --numeric-owner . | add_blob
)

# add_blob stores its input, and prints the digest.
add_blob() {
	local digest
	digest=sha256:$(tee "$work/blob" | openssl dgst -sha256 -r | cut -d' ' -f1)
	mv "$work/blob" "$out/blobs/$digest"
	echo "$digest"
}

# describe TYPE DIGEST
describe() {
	echo "{\"mediaType\": \"application/vnd.oci.image.$1\", \"digest\": \"$2\", \"size\": $(stat --format=%s "$out/blobs/$2")}"
}

# add_image NAME CONFIG LAYER...
add_image() {
	local name=$1 settings=$2 layer ids=() layers=() config manifest IFS=,
	for layer in "${@:3}"; do
		ids+=("\"$layer\"")
		layers+=("$(describe layer.v1.tar "$layer")")
	done
	config=$(
		add_blob <<-END
			{"architecture": "amd64", "os": "linux", "rootfs": {"type": "layers", "diff_ids": [${ids[*]}]},
			 "config": {"Env": ["PATH=/usr/local/bin:/usr/sbin:/usr/bin"], $settings}}
		END
	)
	manifest=$(
		add_blob <<-END
			{"schemaVersion": 2, "mediaType": "application/vnd.oci.image.manifest.v1+json",
			 "config": $(describe config.v1+json "$config"), "layers": [${layers[*]}]}
		END
	)
	ln -s "../blobs/$manifest" "$out/manifests/$name"
}
