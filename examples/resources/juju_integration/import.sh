# The model's UUID or name, then the application and endpoint of the provider and of the requirer.
terraform import juju_integration.tls development:self-signed-certificates:certificates:postgresql:certificates
