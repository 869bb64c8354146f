# The acceptance tests against a real controller on LXD. ACCTEST_LXD_CACHE names
# the folder that keeps what is slow to make (default .tools/lxd).

# make -n runs a line that names $(MAKE) itself, which here would start a controller.
LXD_MAKE := $(MAKE)

.PHONY: testacc-lxd lxd-up lxd-down

# There is no network beside the controller, so the tools are fetched first.
testacc-lxd: terraform mongod ## As root, make a real controller on LXD, run testacc on it and remove it
	@acctest/lxd/rig once $(LXD_MAKE) --no-print-directory testacc

lxd-up: terraform mongod ## Start that controller and keep it, for "acctest/lxd/rig run CMD..."
	@acctest/lxd/rig up

lxd-down: ## Remove that controller
	@acctest/lxd/rig down

# The rig runs only on Linux.
clean: $(if $(filter Linux,$(shell uname -s)),lxd-down)
