# The ID is MODEL:POOL. MODEL is the model's name or UUID.
terraform import juju_storage_pool.fast development:fast
