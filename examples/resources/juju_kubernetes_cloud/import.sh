# The ID is CLOUD:CREDENTIAL. The next apply updates both from the kubernetes_config in your
# configuration.
terraform import juju_kubernetes_cloud.cluster cluster:cluster
