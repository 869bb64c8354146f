# The model's UUID or name, and the secret's name or ID.
terraform import juju_secret.database development:database
