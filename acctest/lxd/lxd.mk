# The acceptance tests against a real controller on LXD. JUJU chooses its version: 2.9, 3.6 (the default) or 4.
# ACCTEST_LXD_CACHE names the folder that keeps what is slow to make (default .tools/lxd).

# make -n runs a line that names $(MAKE) itself, which here would start a controller.
LXD_MAKE := $(MAKE)

JUJU_VERSIONS := $(notdir $(wildcard acctest/lxd/juju/*))

# There is no network beside the controller, so the tools are fetched first. Juju 4 has no MongoDB.
LXD_TOOLS := terraform $(if $(filter 4,$(JUJU)),,mongod)

.PHONY: testacc-lxd lxd-up lxd-down lxd-down-all

testacc-lxd: $(LXD_TOOLS) ## As root, make a real controller on LXD, run testacc on it and remove it (JUJU=2.9, 3.6 or 4)
	@acctest/lxd/rig once $(LXD_MAKE) --no-print-directory testacc

lxd-up: $(LXD_TOOLS) ## Start that controller and keep it, for "acctest/lxd/rig run CMD..."
	@acctest/lxd/rig up

lxd-down: ## Remove that controller
	@acctest/lxd/rig down

lxd-down-all: ## Remove the controllers of all versions
	@for version in $(JUJU_VERSIONS); do JUJU=$$version acctest/lxd/rig down || exit; done

# The rig runs only on Linux.
clean: $(if $(filter Linux,$(shell uname -s)),lxd-down-all)
