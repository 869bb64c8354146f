# The ID is user:NAME. Juju never reveals a password, so the next apply only saves the configured one
# in the state. To set the password in Juju, change it afterwards.
terraform import juju_user.deployer user:deployer
