# The ID is MODEL:SECRET. MODEL is the model's name or UUID. SECRET is the secret's name or ID.
# Every application that has access to the secret is imported.
terraform import juju_access_secret.backups development:backups
