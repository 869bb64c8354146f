variable "prefix" {
  description = "The start of both models' names."
  type        = string
  default     = "demo"
}

variable "kubernetes_cloud" {
  description = "The cloud for the control plane."
  type        = string
  default     = "microk8s"
}

variable "kubernetes_credential" {
  description = "The credential for that cloud, if it has to be named."
  type        = string
  default     = null
}

variable "machine_cloud" {
  description = "The cloud for the compute and storage nodes."
  type        = string
  default     = "localhost"
}

variable "hypervisors" {
  description = "The number of compute nodes."
  type        = number
  default     = 3
}

variable "max_connections" {
  description = "The most clients that the database serves at once."
  type        = number
  default     = 500
}

variable "cpu_overcommit" {
  description = "The virtual CPUs that a compute node offers for each real one."
  type        = string
  default     = "4.0"
}

variable "cache_ratio" {
  description = "The share of the database's memory that is cache."
  type        = string
  default     = "0.750"
}
