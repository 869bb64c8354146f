# The ID is MODEL:PROVIDER:ENDPOINT:REQUIRER:ENDPOINT. MODEL is the model's name or UUID. PROVIDER and
# REQUIRER are the names of the two applications.
terraform import juju_integration.tls development:self-signed-certificates:certificates:postgresql:certificates

# The sides may come in either order, and an endpoint may be left out if only one integration matches.
terraform import juju_integration.tls development:postgresql:self-signed-certificates
