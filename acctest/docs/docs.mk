# The registry's pages. Set TFPLUGINDOCS to use a program of your own.

TFPLUGINDOCS_VERSION := 0.25.0

override TFPLUGINDOCS := $(call choose,TFPLUGINDOCS,$(TOOLS)/tfplugindocs-$(TFPLUGINDOCS_VERSION)/bin/tfplugindocs)
export TFPLUGINDOCS

.PHONY: docs docs-check tfplugindocs

docs: terraform tfplugindocs build ## Write the registry's pages from the schemas and examples
	@acctest/docs/pages.sh write

docs-check: terraform tfplugindocs build ## Fail if a page is stale, or an example is missing or invalid
	@acctest/docs/pages.sh check

tfplugindocs:
	@acctest/tools.sh install TFPLUGINDOCS "$(TFPLUGINDOCS)" \
		github.com/hashicorp/terraform-plugin-docs/cmd/tfplugindocs@v$(TFPLUGINDOCS_VERSION)
