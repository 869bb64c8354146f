# The model's UUID or name, and the secret's name or ID. It takes all of the secret's grants.
terraform import juju_access_secret.backups development:backups
