# PLAN     a configuration's folder (default examples/sunbeam-style)
# CHARMS   folders of its charms (default PLAN/charms)
# SIZES    in place of PLAN, generated configurations with these numbers of resources, such as "30 300"
# PAIRS    in place of PLAN, a generated configuration with this number of integrated pairs of applications
# EXISTING=1  applies and destroys PLAN on the controller that the JUJU_* variables name, or else the current one of Juju's CLI
# RTT      the round-trip time to add on the way to the controller (default 20ms)
# RUNS     how many runs each median is taken over (default 3)
# PEER     another provider's binary, such as upstream 2.2.1's, if it can apply the configuration; all then run on a recent Terraform
# VERSIONS the provider versions that the configuration pins, if not the default
# CALLS=1  also lists each step's calls by name

.PHONY: bench

# CHARMS has a default for "make sandbox", which does not apply here.
BENCH_FLAGS = $(if $(PLAN),-plan "$(PLAN)") $(if $(filter file,$(origin CHARMS)),,$(addprefix -charms ,$(CHARMS))) \
	$(addprefix -size ,$(SIZES)) $(addprefix -version ,$(VERSIONS)) $(if $(RTT),-rtt $(RTT)) $(if $(RUNS),-runs $(RUNS)) \
	$(if $(PEER),-peer "$(PEER)") $(if $(CALLS),-calls) $(if $(PAIRS),-pairs $(PAIRS)) $(if $(EXISTING),-existing)

bench: $(if $(EXISTING),terraform build,rig) ## Time apply, plan, update and destroy (PLAN=folder, CHARMS=folders, SIZES="30 300", RTT=20ms, RUNS=3, PEER=binary, EXISTING=1)
	@acctest/tools.sh build BENCH "$(BUILD)/bench" ./acctest/bench
	@acctest/tools.sh build FLOOR "$(BUILD)/floor" ./acctest/bench/floor
	@"$(BUILD)/bench" -floor "$(BUILD)/floor" $(BENCH_FLAGS)
