# shellcheck shell=bash disable=SC2154
# LXD's pool, bridge and images, and the Juju controller on them.

configure_lxd() {
	local base
	inside lxc storage create default dir --quiet
	inside lxc network create lxdbr0 --quiet \
		ipv4.address="$bridge_address/24" ipv4.nat=false ipv4.firewall=false \
		ipv6.address=none ipv6.firewall=false raw.dnsmasq=no-resolv
	inside lxc profile edit default <<-END
		devices:
		  root: {type: disk, path: /, pool: default}
		  eth0: {type: nic, name: eth0, network: lxdbr0}
		  lib: {$(shared debian/usr/lib /usr/lib)}
		  share: {$(shared debian/usr/share /usr/share)}
		  juju: {$(shared juju /opt/juju)}
		  mongo: {$(shared mongo /opt/mongo)}
	END
	for base in "${bases[@]%:*}"; do
		inside lxc image import "/srv/images/$base.tar" --alias "juju/ubuntu@$base/amd64" --quiet >/dev/null
	done
}

# shared describes a folder of the cache that containers mount read-only.
shared() {
	echo "type: disk, source: /srv/$1, path: $2, readonly: 'true'"
}

bootstrap() {
	say "bootstrapping"
	local settings=$inner_state/models.yaml
	cat >"$state/models.yaml" <<-END
		agent-metadata-url: $store_url/agents
		charmhub-url: $store_url
		default-base: $default_base
		enable-os-refresh-update: false
		enable-os-upgrade: false
		image-metadata-defaults-disabled: true
		container-image-metadata-defaults-disabled: true
		disable-telemetry: true
	END
	inside env HOME="$inner_state/home" juju bootstrap localhost rig \
		--bootstrap-base "$default_base" \
		--controller-charm-path "$here/controller-charm" \
		--metadata-source "$cache/agents" \
		--config "$settings" --model-default "$settings" \
		--config mongo-memory-profile=low --config bootstrap-timeout=600 \
		--config bootstrap-retry-delay=1 --config bootstrap-addresses-delay=1 </dev/null
}
