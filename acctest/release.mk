# A release's archives, and the checks on the workflows.
# Set GORELEASER or ACTIONLINT to use a program of your own.

GORELEASER_VERSION := 2.11.2
ACTIONLINT_VERSION := 1.7.12

override GORELEASER := $(call choose,GORELEASER,$(TOOLS)/goreleaser-$(GORELEASER_VERSION)/bin/goreleaser)
override ACTIONLINT := $(call choose,ACTIONLINT,$(TOOLS)/actionlint-$(ACTIONLINT_VERSION)/bin/actionlint)

DIST_VERSION = $(patsubst v%,%,$(or $(VERSION),$(shell git describe --tags --exact-match 2>/dev/null),0.0.0-dev))

# Each build already uses every core.
GORELEASE = "$(GORELEASER)" release --clean --parallelism 1 --timeout 2h $(if $(GPG_FINGERPRINT),,--skip=sign)

.PHONY: dist release goreleaser lint-workflows

dist: goreleaser ## Build the zips of the provider and the sandbox into dist (VERSION=1.2.3, GPG_FINGERPRINT=key)
	DIST_VERSION="$(DIST_VERSION)" $(GORELEASE) --snapshot
	cp terraform-registry-manifest.json "dist/terraform-provider-juju_$(DIST_VERSION)_manifest.json"

# Publishes the tag that is checked out to GitHub. It needs GITHUB_TOKEN.
release: goreleaser
	$(GORELEASE)

goreleaser:
	@acctest/tools.sh fetch GORELEASER "$(GORELEASER)" goreleaser=$(GORELEASER_VERSION)

lint: lint-workflows

lint-workflows:
	@acctest/tools.sh fetch ACTIONLINT "$(ACTIONLINT)" actionlint=$(ACTIONLINT_VERSION)
	"$(ACTIONLINT)" .github/workflows/*.yml examples/*/.github/workflows/*.yml
