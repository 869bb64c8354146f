# The acceptance tests against a controller that already exists: the one that the
# JUJU_* variables name, or else the current one of Juju's CLI.

# Real machines are slow to start, and each test has its own.
TESTACC_PARALLEL ?= 2
TESTACC_TIMEOUT  ?= 3h

.PHONY: testacc charmhub sweep

testacc: terraform build ## Run the acceptance tests on an existing controller (RUN=regex, SKIP=regex)
	ACCTEST_CONTROLLER=existing $(GO_TEST) -v -parallel $(TESTACC_PARALLEL) -timeout $(TESTACC_TIMEOUT) \
		$(if $(RUN),-run '$(value RUN)') $(if $(SKIP),-skip '$(value SKIP)') ./acctest $(TESTFLAGS)

charmhub: ## Serve the tests' charms to that controller until Ctrl-C (LISTEN=address:port)
	go run ./acctest/lxd/store $(if $(LISTEN),-listen "$(LISTEN)") $(CHARMS)

sweep: ## Remove what interrupted tests left on that controller: names that start with tfacc-
	go run ./acctest/sweep
