# The ID is NAME:CLOUD:CLIENT:CONTROLLER. The last two are true or false, and are the values of
# client_credential and controller_credential.
terraform import juju_credential.deployer deployer:maas-east:false:true
