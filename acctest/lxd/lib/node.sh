# shellcheck shell=bash disable=SC2154
# The Debian tree that the Kubernetes node runs in.

node_debian_packages=(containerd runc containernetworking-plugins etcd-server nftables)
node_conda_packages=(kubernetes-server=1.34.3 kubernetes-client=1.34.3 coredns=1.8.4)

k8s_root_inputs() {
	build_of debian
}

build_k8s_root() {
	local out=$1 conda=$1/conda
	require_programs micromamba
	cp -a "$cache/debian/." "$out"
	cp -L /etc/resolv.conf /etc/hosts "$out/etc/"
	printf '#!/bin/sh\nexit 101\n' >"$out/usr/sbin/policy-rc.d" # start no service
	chmod +x "$out/usr/sbin/policy-rc.d"
	DEBIAN_FRONTEND=noninteractive LC_ALL=C isolated chroot "$out" sh -ec '
		mount -t proc proc /proc
		apt-get update
		apt-get install --yes --no-install-recommends -o DPkg::Options::=--force-unsafe-io "$@"
		apt-get clean' sh "${node_debian_packages[@]}"
	micromamba create --yes --quiet --prefix "$conda" --override-channels --channel conda-forge "${node_conda_packages[@]}"
	cp -L "$conda"/bin/{coredns,kubectl,kubelet,kube-{apiserver,controller-manager,proxy,scheduler}} "$out/usr/local/bin/"
	remove "$conda"
}
