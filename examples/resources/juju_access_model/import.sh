# The model's name or UUID, the level, and the users.
terraform import juju_access_model.writers shop:write:deployer,ops@external
