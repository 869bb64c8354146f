# The ID is MODEL:MACHINE_ID, or MODEL:MACHINE_ID:NAME if your configuration sets `name`.
# MODEL is the model's name or UUID.
terraform import juju_machine.host development:0:host
terraform import juju_machine.container development:0/lxd/0:container
