# The cloud and its credential. The next apply gives both the kubeconfig in the plan.
terraform import juju_kubernetes_cloud.cluster cluster:cluster
