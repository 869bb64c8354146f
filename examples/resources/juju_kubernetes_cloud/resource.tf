variable "kubeconfig" {
  description = "The content of a kubeconfig file."
  type        = string
  sensitive   = true
}

resource "juju_kubernetes_cloud" "cluster" {
  name               = "cluster"
  kubernetes_config  = var.kubeconfig
  storage_class_name = "standard"
}

resource "juju_model" "shop" {
  name       = "shop"
  credential = juju_kubernetes_cloud.cluster.credential

  cloud {
    name = juju_kubernetes_cloud.cluster.name
  }
}
