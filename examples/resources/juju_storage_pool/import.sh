# The model's UUID or name, and the pool's name.
terraform import juju_storage_pool.fast development:fast
