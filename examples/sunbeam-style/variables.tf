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
