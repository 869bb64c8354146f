# The ID is MODEL:ACCESS:USER1,USER2. MODEL is the model's name or UUID.
terraform import juju_access_model.writers shop:write:deployer,ops@external
