SEEDS      ?= 20
FIRST_SEED ?= 1
# A seed mostly waits, for its outage and for silent addresses.
CHAOS_PARALLEL ?= 5

.PHONY: chaos

chaos: rig ## Apply, plan and destroy examples/sunbeam-style under seeded faults (SEEDS=20, FIRST_SEED=1)
	$(GO_TEST) -v -parallel $(CHAOS_PARALLEL) -timeout 0 -run '^TestChaos$$' ./acctest $(TESTFLAGS) \
		-chaos.seeds $(SEEDS) -chaos.first $(FIRST_SEED)
