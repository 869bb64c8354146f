# The acceptance tests against a real controller on LXD or Kubernetes. On LXD, JUJU chooses its version: 2.9, 3.6 (the default) or 4.
# ACCTEST_LXD_CACHE names the folder that keeps what is slow to make (default .tools/lxd).

# make -n runs a line that names $(MAKE) itself, which here would start a controller.
LXD_MAKE := $(MAKE)

JUJU_VERSIONS := $(notdir $(wildcard acctest/lxd/juju/*))

# There is no network beside the controller, so the tools are fetched first. Juju 4 has no MongoDB.
LXD_TOOLS := terraform $(if $(filter 4,$(JUJU)),,mongod)

.PHONY: testacc-lxd lxd-up lxd-down lxd-down-all testacc-k8s k8s-up k8s-down testacc-both demo-real

testacc-lxd lxd-up lxd-down: export ACCTEST_CLOUD := lxd
testacc-k8s k8s-up k8s-down: export ACCTEST_CLOUD := k8s
testacc-both demo-real: export ACCTEST_CLOUD := both

testacc-lxd: $(LXD_TOOLS) ## As root, make a real controller on LXD, run testacc on it and remove it (JUJU=2.9, 3.6 or 4)
	@acctest/lxd/rig once $(LXD_MAKE) --no-print-directory testacc

lxd-up: $(LXD_TOOLS) ## Start that controller and keep it, for "acctest/lxd/rig run CMD..."
	@acctest/lxd/rig up

lxd-down: ## Remove that controller
	@acctest/lxd/rig down

testacc-k8s: $(LXD_TOOLS) ## As root, make a Kubernetes cluster with a real controller, run testacc on it and remove it
	@acctest/lxd/rig once $(LXD_MAKE) --no-print-directory testacc

k8s-up: $(LXD_TOOLS) ## Start that cluster and keep it, for "ACCTEST_CLOUD=k8s acctest/lxd/rig run CMD..."
	@acctest/lxd/rig up

k8s-down: ## Remove that cluster
	@acctest/lxd/rig down

testacc-both: $(LXD_TOOLS) ## As root, run testacc on one real controller that has both LXD and Kubernetes
	@acctest/lxd/rig once $(LXD_MAKE) --no-print-directory testacc

demo-real: $(LXD_TOOLS) build ## As root, apply, plan and destroy examples/sunbeam-style on real LXD and Kubernetes
	@acctest/tools.sh build DEMO "$(BUILD)/demo" ./acctest/demo
	@acctest/lxd/rig once "$(BUILD)/demo" -existing -var kubernetes_cloud=cluster

lxd-down-all: ## Remove the controllers of all versions and clouds
	@for version in $(JUJU_VERSIONS); do JUJU=$$version ACCTEST_CLOUD=lxd acctest/lxd/rig down || exit; done
	@for cloud in k8s both; do JUJU=3.6 ACCTEST_CLOUD=$$cloud acctest/lxd/rig down || exit; done

# The rig runs only on Linux.
clean: $(if $(filter Linux,$(shell uname -s)),lxd-down-all)
