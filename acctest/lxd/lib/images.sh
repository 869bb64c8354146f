# shellcheck shell=bash disable=SC2154
# One LXD image for each base. They leave out /usr/lib and /usr/share, which all
# containers mount from the Debian tree, so that a new machine has little to unpack.

# Units that fail in a container, or that would only use up time.
masked_units=(
	apt-daily.timer apt-daily-upgrade.timer console-getty.service dpkg-db-backup.timer
	e2scrub_all.timer e2scrub_reap.service fstrim.timer getty.target networking.service
	sys-kernel-config.mount sys-kernel-debug.mount sys-kernel-tracing.mount
	systemd-binfmt.service systemd-journald-audit.socket systemd-modules-load.service
)

# Juju installs these on every machine, and uses none of them here.
pretended_packages=(cpu-checker tmux ubuntu-fan)

images_inputs() {
	build_of debian
	echo "${bases[*]} $bridge_address"
	fingerprint "$here/image"
}

build_images() {
	local out=$1 work=$1/work base
	mkdir -p "$work/rootfs"
	tar -C "$cache/debian" -c --exclude='./usr/lib/*' --exclude='./usr/share/*' --exclude='./dev/*' \
		--exclude='./var/lib/apt/lists/*' --exclude='./var/lib/dpkg/info/*.*' . |
		tar -C "$work/rootfs" -x --numeric-owner
	cp -r "$here/image/." "$work/"
	customise_guest "$work/rootfs"
	for base in "${bases[@]}"; do
		label_as_ubuntu "$work/rootfs" "${base%:*}" "${base#*:}"
		tar -C "$work" -cf "$out/${base%:*}.tar" --numeric-owner metadata.yaml templates rootfs
	done
	remove "$work"
}

customise_guest() {
	local root=$1 unit package
	rm -f "$root"/etc/{ssh/ssh_host_*,apt/sources.list,resolv.conf,hostname,cloud/cloud.cfg.d/*debian*}
	: >"$root/etc/machine-id"
	rm -f "$root/var/lib/dbus/machine-id"
	echo "nameserver $bridge_address" >"$root/etc/resolv.conf"
	mkdir -p "$root"/{opt/juju,opt/mongo,var/lib/cloud/seed/nocloud}
	useradd --prefix "$root" --system --no-create-home syslog # owns Juju's log folder

	ln -s /lib/systemd/system/systemd-networkd.service "$root/etc/systemd/system/multi-user.target.wants/"
	for unit in "${masked_units[@]}"; do
		ln -sf /dev/null "$root/etc/systemd/system/$unit"
	done
	for package in "${pretended_packages[@]}"; do
		printf '%s\n' "Package: $package" 'Status: install ok installed' 'Version: 1' \
			'Architecture: all' 'Maintainer: none' 'Description: empty' ''
	done >>"$root/var/lib/dpkg/status"
}

label_as_ubuntu() {
	local root=$1 version=$2 codename=$3
	rm "$root/etc/os-release"
	cat >"$root/etc/os-release" <<-END
		NAME="Ubuntu"
		PRETTY_NAME="Debian 12 standing in for Ubuntu $version"
		ID=ubuntu
		ID_LIKE=debian
		VERSION_ID="$version"
		VERSION_CODENAME=$codename
	END
}
