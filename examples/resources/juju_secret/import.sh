# The ID is MODEL:SECRET. MODEL is the model's name or UUID. SECRET is the secret's name or ID.
terraform import juju_secret.database development:database
