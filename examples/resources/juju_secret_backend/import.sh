# By name. The next apply only records config_wo_version; a later change to it sends config_wo.
terraform import juju_secret_backend.vault vault
