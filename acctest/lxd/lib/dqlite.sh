# shellcheck shell=bash disable=SC2154
# Dqlite, the database that Juju 4's agent links. Debian 12's is too old, and Debian 13's aborts when models come and go.
# So it comes from Debian 14, together with the libraries and the loader that it needs.

dqlite_suite=forky
dqlite_packages=(libdqlite0 libdqlite-dev libsqlite3-0 libsqlite3-dev libuv1t64 liblz4-1 libxxhash0 libgcc-s1 libc6)

dqlite_inputs() {
	echo "${DEBIAN_MIRROR-}"
}

build_dqlite() {
	local out=$1 work=$1/work
	mkdir -p "$work/lists/partial" "$out/lib"
	unpack_dqlite_packages "$work"
	mv "$work/root/usr/include" "$out/"
	mv "$work"/root/usr/lib/x86_64-linux-gnu/*.so* "$out/lib/"
	remove "$work"
}

# The Debian tree has apt and the archive's keys, which the host may lack. Nothing is installed in it.
# The index of Debian testing expires within a week, and a caching mirror may hold an older one. Its signature is still checked.
unpack_dqlite_packages() {
	local work=$1 mirror
	read -r _ mirror _ <"$cache/lxd-root/etc/apt/sources.list"
	echo "deb $mirror $dqlite_suite main" >"$work/sources.list"
	cat >"$work/apt.conf" <<-END
		Dir::Etc::SourceList /mnt/sources.list;
		Dir::State::Lists /mnt/lists;
		Dir::State::status /dev/null;
		Dir::Cache /mnt;
		Acquire::Languages none;
		Acquire::Check-Valid-Until false;
		APT::Sandbox::User root;
	END
	# shellcheck disable=SC2016
	APT_CONFIG=/mnt/apt.conf LC_ALL=C isolated sh -ec 'mount --bind "$0" "$1/mnt"; exec chroot "$@"' \
		"$work" "$cache/lxd-root" sh -ec '
			cd /mnt
			apt-get update --error-on=any
			apt-get download "$@"
			for package in *.deb; do dpkg-deb --extract "$package" root; done' sh "${dqlite_packages[@]}"
}
