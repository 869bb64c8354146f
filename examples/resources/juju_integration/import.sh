# The model's UUID or name, then the application and endpoint of the provider and of the requirer.
terraform import juju_integration.tls development:self-signed-certificates:certificates:postgresql:certificates

# The sides may come in either order, and an endpoint may be left out if only one integration fits.
terraform import juju_integration.tls development:postgresql:self-signed-certificates
