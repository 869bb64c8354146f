# The acceptance tests on each program that the provider supports.
MATRIX ?= terraform-0.12.31 terraform-0.13.7 terraform-1.3.9 terraform-1.5.7 terraform-1.15.5 opentofu-1.11.5

# What differs between the programs: protocol, state, plan and import. CI runs only the life cycle on each.
MATRIX_RUN ?= ^Test(LifeCycle|UpstreamState_core|Import_(blocks|wrongIDs|generatedConfig)|Identity_|Query_|Guard_|Validate_badValues|Application_(config|constraints|exposeAndBindings)|Integration_defaultedInputs|Secret_)

# What the default Terraform is too old for, or does in another way. CI runs these on the newest.
NEWEST_RUN = ^Test(Identity_|Query_|Import_generatedConfig|UpstreamState_core|Secret_writeOnly|SecretBackend_|Upstream2_state)

.PHONY: test-matrix test-newest $(addprefix matrix-,$(MATRIX))

test-matrix: $(addprefix matrix-,$(MATRIX)) ## Run tests on old and new Terraform and on OpenTofu (MATRIX=terraform-1.3.9, RUN=regex, RUN=. for all)

test-newest: ## Run the tests that need a recent Terraform, such as those of `terraform query`
	@$(MAKE) --no-print-directory matrix-terraform-1.15.5 RUN='$(NEWEST_RUN)'

matrix_program = $(TOOLS)/$*/bin/$(if $(filter opentofu-%,$*),tofu,terraform)

$(addprefix matrix-,$(MATRIX)): matrix-%: mongod vault sandbox-bin build
	@acctest/tools.sh fetch MATRIX "$(matrix_program)" $(subst -,=,$*)
	@echo "== $*"
	@TERRAFORM="$(matrix_program)" $(GO_TEST) -parallel $(PARALLEL) -timeout $(TEST_TIMEOUT) -run '$(or $(value RUN),$(MATRIX_RUN))' ./acctest $(TESTFLAGS)
