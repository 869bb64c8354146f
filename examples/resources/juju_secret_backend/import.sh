# The ID is the backend's name. The next apply only saves config_wo_version in the state. To send
# config_wo to Juju, change the version afterwards.
terraform import juju_secret_backend.vault vault
