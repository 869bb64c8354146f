# The sandbox, for running by hand, and the example of the guide for module authors.

.PHONY: sandbox test-module

sandbox: mongod sandbox-bin ## Run a controller for your own configurations until Ctrl-C (CHARMS=paths)
	@"$(SANDBOX_BIN)" -exit-with-parent -dir "$(BUILD)/controller" $(addprefix -charms ,$(CHARMS))

test-newest: test-module

# "terraform test" came with Terraform 1.6.
module_terraform = $(TOOLS)/terraform-1.15.5/bin/terraform

# This runs the last step of the example's own workflow, so that the file cannot go stale.
test-module: mongod sandbox-bin build ## Run "terraform test" on examples/charm-module, as its workflow does
	@acctest/tools.sh fetch MATRIX "$(module_terraform)" terraform=1.15.5
	@cd examples/charm-module && \
		arguments=$$(sed -n '/^ *juju-sandbox /,$$ { s/juju-sandbox//; s/\\$$//; p; }' .github/workflows/terraform.yml) && \
		PATH="$(dir $(module_terraform)):$$PATH" CHECKPOINT_DISABLE=1 "$(SANDBOX_BIN)" -provider "$(PROVIDER_BIN)" $${arguments:?}
