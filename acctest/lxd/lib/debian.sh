# shellcheck shell=bash disable=SC2154
# The two Debian trees: one that the images are made from, and one that LXD runs in.

guest_packages=(
	systemd systemd-sysv dbus udev cloud-init openssh-server sudo curl ca-certificates
	iproute2 ifupdown isc-dhcp-client procps tzdata distro-info-data xz-utils
	python3-cffi-backend # debootstrap cannot resolve the virtual package that cloud-init needs
)

# isolated runs a command so that none of its mounts or processes outlives it.
isolated() {
	unshare --mount --pid --fork --kill-child --mount-proc "$@"
}

debian_inputs() {
	echo "${DEBIAN_MIRROR-}"
	debootstrap --version
}

# debootstrap fails on a path with a space, so it is shown the folder as /mnt.
build_debian() {
	local out=$1 IFS=,
	# shellcheck disable=SC2016
	isolated sh -ec 'mount --bind "$0" /mnt; exec debootstrap "$@"' "$out" \
		--variant=minbase --include="${guest_packages[*]}" bookworm /mnt ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"}
	rm -f "$out"/var/cache/apt/archives/*.deb
}

lxd_root_inputs() {
	build_of debian
}

build_lxd_root() {
	local out=$1
	cp -a "$cache/debian/." "$out"
	cp -L /etc/resolv.conf /etc/hosts "$out/etc/"
	printf '#!/bin/sh\nexit 101\n' >"$out/usr/sbin/policy-rc.d" # start no service
	chmod +x "$out/usr/sbin/policy-rc.d"
	DEBIAN_FRONTEND=noninteractive LC_ALL=C isolated chroot "$out" sh -ec '
		mount -t proc proc /proc
		apt-get update
		apt-get install --yes --no-install-recommends -o DPkg::Options::=--force-unsafe-io lxd dnsmasq-base
		apt-get clean'
}
