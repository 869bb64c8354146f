# The model's UUID or name, the machine's ID, and its `name` if the plan sets one.
terraform import juju_machine.host development:0:host
terraform import juju_machine.container development:0/lxd/0:container
