# shellcheck shell=bash disable=SC2034,SC2154
# How Juju 4 is built and bootstrapped. lib/common.sh says what each setting means.

agent=jujuagentd
agent_version=4.1-beta2
database=dqlite
cgo=1
# Without the tag dqlite the agent builds too, but never opens its API.
# OpenStack is left out, because not every module proxy has the client that it needs, goose v5.1.6.
build_tags=(notest dqlite libsqlite3)
image_alias=juju/ubuntu@VERSION/amd64

bootstrap_flags=(--bootstrap-base ubuntu@22.04)
controller_config=()
model_config=(
	default-base=ubuntu@22.04
	image-metadata-defaults-disabled=true
	container-image-metadata-defaults-disabled=true
)
