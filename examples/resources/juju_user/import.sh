# Juju never reveals a password, so the next apply sets the one in the plan.
terraform import juju_user.deployer user:deployer
