# Juju never reveals a password, so the next apply only records the configured one. A later change sets it.
terraform import juju_user.deployer user:deployer
