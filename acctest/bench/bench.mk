# PLAN     a plan's folder (default examples/sunbeam-style)
# CHARMS   folders of its charms (default PLAN/charms)
# SIZES    in place of PLAN, generated plans with these numbers of resources, such as "30 300"
# RTT      the round-trip time to the controller (default 20ms)
# RUNS     how many runs each median is taken over (default 3)
# PEER     another provider's binary to compare with, on a plan that it can apply; both then run on a recent Terraform
# VERSIONS the provider versions that the plan pins, if not the default
# CALLS=1  also lists each step's calls by name

.PHONY: bench

# CHARMS has a default for "make sandbox", which does not apply here.
BENCH_FLAGS = $(if $(PLAN),-plan "$(PLAN)") $(if $(filter file,$(origin CHARMS)),,$(addprefix -charms ,$(CHARMS))) \
	$(addprefix -size ,$(SIZES)) $(addprefix -version ,$(VERSIONS)) $(if $(RTT),-rtt $(RTT)) $(if $(RUNS),-runs $(RUNS)) \
	$(if $(PEER),-peer "$(PEER)") $(if $(CALLS),-calls)

bench: rig ## Time apply, plan, update and destroy (PLAN=folder, CHARMS=folders, SIZES="30 300", RTT=20ms, RUNS=3, PEER=binary)
	@acctest/tools.sh build BENCH "$(BUILD)/bench" ./acctest/bench
	@"$(BUILD)/bench" $(BENCH_FLAGS)
