# shellcheck shell=bash disable=SC2154
# The namespaces that hold everything. Every container, mount and network device ends
# with their first process, so teardown needs no help from Juju, LXD or Kubernetes.

init_pid() {
	cat "$state/pid" 2>/dev/null
}

# The recorded ID may have passed to another process, so its command line is checked too.
is_up() {
	local pid
	pid=$(init_pid) && grep -qszxF "$state" "/proc/$pid/cmdline"
}

# LXD and runc make a control group for each container. Under one of our own, they can be found and removed.
make_cgroup() {
	local mount group
	mount=$(findmnt --noheadings --first-only --types cgroup2 --output TARGET) || die "cgroup2 is not mounted"
	group=$(mktemp --directory "$mount$(sed -n 's/^0:://p' /proc/self/cgroup)/juju-rig.XXXXXX")
	chmod 755 "$group"
	echo "$group" >"$state/cgroup"
	[[ -e $group/cgroup.kill ]] || die "Linux 5.14 or later is needed"
}

# remove_cgroup kills what is in the group, and fails until the last of it has gone.
remove_cgroup() {
	local group
	group=$(cat "$state/cgroup" 2>/dev/null) || return 0
	[[ -d $group ]] || return 0
	[[ ! -e $group/cgroup.kill ]] || echo 1 >"$group/cgroup.kill"
	find "$group" -depth -type d -delete 2>/dev/null
}

# The store reads a charm when it is first asked for, and by then this checkout may have changed or gone.
copy_charms() {
	local charm
	cp -a "$here"/charms/* "$repo"/{acctest/testdata,examples/sunbeam-style}/charms/* "$state/charms/"
	for charm in "$state"/charms/*; do
		adapt_charm "$charm"
	done
	# On Kubernetes, Juju chooses the controller's base. A charm with no manifest is served for every base.
	has_lxd || rm "$state/charms/juju-controller/manifest.yaml"
}

start_namespace() {
	say "starting the cloud: $cloud"
	mkdir -p "$state"/{charms,home,juju,lxd,tmp}
	chmod 700 "$state"
	cp -r "$here/bin" "$state/"
	ln -s "$cache/$juju/juju/juju" "$state/bin/"
	if has_kubernetes; then
		cp -r "$here/kubernetes" "$state/"
		ln -s "$cache/k8s-root/usr/local/bin/kubectl" "$state/bin/"
	fi
	has_lxd || mv "$state/kubernetes/restart-controller" "$state/bin/"
	copy_charms
	make_cgroup
	(
		set -m # a process group of its own, which a later Ctrl-C does not reach
		echo "$BASHPID" >"$(<"$state/cgroup")/cgroup.procs"
		ACCTEST_LXD_CACHE=$cache JUJU=$juju ACCTEST_CLOUD=$cloud nohup unshare --net --mount --pid --ipc --uts --cgroup --fork --kill-child \
			"$here/init" "$state" </dev/null >"$state/init.log" 2>&1 9>&- &
	)
	if ! wait_for 900 has_started || ! is_up; then
		cat "$state/init.log" >&2
		die "the cloud did not start"
	fi
}

has_started() {
	[[ -e $state/ready ]] || { [[ -s $state/pid ]] && ! is_up; }
}

# inside runs a command in the namespaces, with no setting that could name another controller.
inside() {
	local name unset=() kubernetes=()
	for name in "${!JUJU_@}" {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY; do
		unset+=(--unset "$name")
	done
	if has_kubernetes; then
		kubernetes=(
			KUBECONFIG="$inner_state/kubernetes/kubeconfig"
			KUBECACHEDIR="$inner_state/home/kubectl"
			ACCTEST_KUBECTL="$inner_state/bin/kubectl"
		)
	fi
	nsenter --target "$(init_pid)" --net --mount --pid --ipc --uts \
		env --chdir "$PWD" "${unset[@]}" "${kubernetes[@]}" \
		PATH="$inner_state/bin:$PATH" \
		TMPDIR="$inner_state/tmp" \
		LXD_DIR="$inner_state/lxd" \
		JUJU_DATA="$inner_state/juju" \
		CHARMHUB_URL="$store_url" \
		ACCTEST_CONTROLLER=existing \
		ACCTEST_NO_NESTED_CONTAINERS=1 \
		ACCTEST_RESTART_CONTROLLER="$inner_state/bin/restart-controller" \
		"$@" 9>&-
}

down() {
	[[ -d $state ]] || return 0
	trap '' INT TERM HUP PIPE
	wait_for 120 remove_cgroup || die "cannot remove the control group $(<"$state/cgroup")"
	remove "$state"
	trap - INT TERM HUP PIPE
}
