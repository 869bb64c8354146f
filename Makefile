# Set TERRAFORM, MONGOD, VAULT or GOLANGCI_LINT to use a program of your own in place
# of the one fetched into .tools, and PROVIDER_BIN or SANDBOX_BIN to use a
# binary in place of the one built into .build.

# Canonical's provider cannot update a resource on a Terraform older than 1.6, so a benchmark with a PEER takes a newer one.
# So do the pages, whose examples have write-only attributes.
TERRAFORM_VERSION     := $(if $(PEER)$(filter docs docs-check,$(MAKECMDGOALS)),1.15.5,1.5.7)
MONGODB_VERSION       := 5.0.3
VAULT_VERSION         := 1.21.4
GOLANGCI_LINT_VERSION := 2.12.2

TOOLS := $(CURDIR)/.tools
BUILD := $(CURDIR)/.build

# Tests mostly wait for the controller, so more of them run than there are cores.
PARALLEL     ?= 6
TEST_TIMEOUT ?= 30m
PACKAGES     ?= ./...
CHARMS       ?= acctest/testdata/charms examples/sunbeam-style/charms

# "make lint" vets the code. Vetting again, and linking with debug data, would cost minutes.
GO_TEST := go test -count=1 -vet=off -ldflags='-s -w'

# $(call choose,VARIABLE,default) keeps the user's path good in any folder.
choose = $(if $($1),$(if $(filter /%,$($1)),$($1),$(if $(findstring /,$($1)),$(CURDIR)/$($1),$($1))),$2)
override TERRAFORM     := $(call choose,TERRAFORM,$(TOOLS)/terraform-$(TERRAFORM_VERSION)/bin/terraform)
override MONGOD        := $(call choose,MONGOD,$(TOOLS)/mongodb-$(MONGODB_VERSION)/bin/mongod)
override VAULT         := $(call choose,VAULT,$(TOOLS)/vault-$(VAULT_VERSION)/bin/vault)
override GOLANGCI_LINT := $(call choose,GOLANGCI_LINT,$(TOOLS)/golangci-lint-$(GOLANGCI_LINT_VERSION)/bin/golangci-lint)
override PROVIDER_BIN  := $(call choose,PROVIDER_BIN,$(BUILD)/terraform-provider-juju)
override SANDBOX_BIN   := $(call choose,SANDBOX_BIN,$(BUILD)/sandbox)
export TERRAFORM MONGOD VAULT PROVIDER_BIN SANDBOX_BIN TOOLS BUILD

.PHONY: help build install bin demo test lint clean rig terraform mongod vault sandbox-bin

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/make \1|\2/p' $(MAKEFILE_LIST) | awk -F'|' '{ printf "%-20s %s\n", $$1, $$2 }'

build: ## Build the provider into .build
	@acctest/tools.sh build PROVIDER_BIN "$(PROVIDER_BIN)" .

install: build ## Install the provider for Terraform (VERSIONS="1.5.6 0.15.1", FOR=folder, DIR=mirror, FORCE=1)
	@"$(PROVIDER_BIN)" install $(if $(DIR),-dir "$(DIR)") $(if $(FOR),-for "$(FOR)") $(if $(FORCE),-force) $(VERSIONS)

bin: rig ## Link the provider, juju-sandbox, terraform and mongod into .build/bin, for your PATH
	@mkdir -p "$(BUILD)/bin"
	@$(call link,$(PROVIDER_BIN),terraform-provider-juju)
	@$(call link,$(SANDBOX_BIN),juju-sandbox)
	@$(call link,$(TERRAFORM),terraform)
	@$(call link,$(MONGOD),mongod)

# $(call link,program,name) resolves the program first, since the PATH may already lead to the link that it replaces.
link = program=$$(readlink -f "$$(command -v "$1")") && ln -sf "$$program" "$(BUILD)/bin/$2"

demo: rig ## Apply, plan and destroy examples/sunbeam-style on a sandbox
	@acctest/tools.sh build DEMO "$(BUILD)/demo" ./acctest/demo
	@"$(BUILD)/demo"

# go test reads no package after a flag that it does not know, so TESTFLAGS comes last.
test: vault rig ## Run the unit and acceptance tests (RUN=regex, PACKAGES=./acctest, TESTFLAGS=-v)
	$(GO_TEST) -parallel $(PARALLEL) -timeout $(TEST_TIMEOUT) $(if $(RUN),-run '$(value RUN)') $(PACKAGES) $(TESTFLAGS)

lint: ## Run gofmt, go vet and golangci-lint
	@acctest/tools.sh fetch GOLANGCI_LINT "$(GOLANGCI_LINT)" golangci-lint=$(GOLANGCI_LINT_VERSION)
	@unformatted=$$(gofmt -l *.go juju acctest) && test -z "$$unformatted" || { echo "Run gofmt on: $$unformatted" >&2; exit 1; }
	go vet ./...
	"$(GOLANGCI_LINT)" run

clean: ## Remove what was built and fetched
	rm -rf "$(BUILD)" "$(TOOLS)"

# Everything that a run of Terraform against the sandbox needs. What can be
# missing comes before what takes long.
rig: terraform mongod sandbox-bin build

terraform:
	@acctest/tools.sh fetch TERRAFORM "$(TERRAFORM)" terraform=$(TERRAFORM_VERSION)

mongod:
	@acctest/tools.sh fetch MONGOD "$(MONGOD)" mongodb=$(MONGODB_VERSION)

vault:
	@acctest/tools.sh fetch VAULT "$(VAULT)" vault=$(VAULT_VERSION)

sandbox-bin:
	@acctest/tools.sh build SANDBOX_BIN "$(SANDBOX_BIN)" ./acctest/sandbox

include $(wildcard acctest/*.mk acctest/*/*.mk)
