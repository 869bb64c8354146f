# shellcheck shell=bash disable=SC2154
# LXD's pool, bridge and images, and the Juju controller on its clouds.

spare_bridges=(192.0.2.1/24 198.51.100.1/24 203.0.113.1/24 198.18.0.1/16)

configure_lxd() {
	local base alias index
	inside lxc storage create default dir --quiet
	# The bridge answers for every name, so a public host that no setting of Juju replaces is the bridge too.
	inside lxc network create lxdbr0 --quiet \
		ipv4.address="$bridge_address/24" ipv4.nat=false ipv4.firewall=false \
		ipv6.address=none ipv6.firewall=false raw.dnsmasq="no-resolv"$'\n'"address=/#/$bridge_address"
	# Juju takes each bridge for a subnet. These are the sandbox's, which the tests of spaces name.
	for index in "${!spare_bridges[@]}"; do
		inside lxc network create "spare$index" --quiet \
			ipv4.address="${spare_bridges[index]}" ipv4.nat=false ipv4.firewall=false ipv4.dhcp=false \
			ipv6.address=none ipv6.firewall=false raw.dnsmasq=no-resolv
	done
	inside lxc profile edit default <<-END
		devices:
		  root: {type: disk, path: /, pool: default}
		  eth0: {type: nic, name: eth0, network: lxdbr0}
		  lib: {$(shared debian/usr/lib /usr/lib)}
		  share: {$(shared debian/usr/share /usr/share)}
		  juju: {$(shared juju /opt/juju)}
	END
	if [[ $database == mongo ]]; then
		inside lxc profile device add default mongo disk source=/srv/mongo path=/opt/mongo readonly=true --quiet
	fi
	for base in "${bases[@]}"; do
		alias=${image_alias/VERSION/${base%:*}}
		inside lxc image import "/srv/images/${base%:*}.tar" --alias "${alias/CODENAME/${base#*:}}" --quiet >/dev/null
	done
}

# shared describes a folder of the cache that containers mount read-only.
shared() {
	echo "type: disk, source: /srv/$1, path: $2, readonly: 'true'"
}

bootstrap() {
	say "bootstrapping Juju $juju"
	local models=(
		"${model_config[@]}"
		"agent-metadata-url=$store_url/agents" "charmhub-url=$store_url"
		enable-os-refresh-update=false enable-os-upgrade=false disable-telemetry=true
	)
	local place=(localhost rig "${bootstrap_flags[@]}" --metadata-source "$cache/$juju/agents") config=("${controller_config[@]}")
	if has_kubernetes; then
		# Juju's client panics on this setting unless it is in a file.
		echo "{\"repository\": \"registry.invalid/juju\", \"serveraddress\": \"$store_url\"}" >"$state/image-repo.json"
		config+=("caas-image-repo=$inner_state/image-repo.json")
	fi
	if ! has_lxd; then
		client add-k8s cluster --client --storage local
		place=(cluster rig)
	fi
	client bootstrap "${place[@]}" \
		"${config[@]/#/--config=}" "${models[@]/#/--config=}" "${models[@]/#/--model-default=}" \
		--config bootstrap-timeout=600 --config bootstrap-retry-delay=1 --config bootstrap-addresses-delay=1
	if [[ $cloud == both ]]; then
		client add-k8s cluster --controller rig --storage local
		client model-defaults --cloud cluster "${models[@]}" # each cloud has its own
	fi
}

client() {
	inside env HOME="$inner_state/home" juju "$@" </dev/null
}
