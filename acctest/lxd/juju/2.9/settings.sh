# shellcheck shell=bash disable=SC2034,SC2154
# How Juju 2.9 is built and bootstrapped. lib/common.sh says what each setting means.

agent=jujud
agent_version=2.9.45
database=mongo
cgo=0
build_tags=(provider_openstack)
image_alias=juju/CODENAME/amd64

bootstrap_flags=(--bootstrap-series jammy --no-gui)
controller_config=(mongo-memory-profile=low "charmstore-url=$store_url/charmstore" "metering-url=$store_url/metering")
model_config=(default-series=jammy)

# Juju 2.9.45 refuses a charm that has an option of type secret or that lists Ubuntu 24.04.
# A charm with no manifest would be given 24.04 among the store's default bases.
adapt_charm() {
	local charm=$1
	find "$charm" -maxdepth 1 -name '*.yaml' \
		-exec sed -i 's/type: secret\b/type: string/; s/ubuntu@24\.04/ubuntu@20.04/' {} +
	[[ -e $charm/manifest.yaml ]] || cat >"$charm/manifest.yaml" <<-END
		bases:
		  - {name: ubuntu, channel: "22.04"}
		  - {name: ubuntu, channel: "20.04"}
	END
}
