# The name, the cloud, client_credential and controller_credential.
terraform import juju_credential.deployer deployer:maas-east:false:true
