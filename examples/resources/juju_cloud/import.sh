# The ID is the cloud's name.
terraform import juju_cloud.private private
