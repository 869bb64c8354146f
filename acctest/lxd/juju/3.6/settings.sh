# shellcheck shell=bash disable=SC2034,SC2154
# How Juju 3.6 is built and bootstrapped. lib/common.sh says what each setting means.

agent=jujud
agent_version=3.6.25
database=mongo
cgo=1
build_tags=(provider_openstack)
image_alias=juju/ubuntu@VERSION/amd64

bootstrap_flags=(--bootstrap-base ubuntu@22.04)
controller_config=(mongo-memory-profile=low "metering-url=$store_url/metering")
model_config=(
	default-base=ubuntu@22.04
	image-metadata-defaults-disabled=true
	container-image-metadata-defaults-disabled=true
)
