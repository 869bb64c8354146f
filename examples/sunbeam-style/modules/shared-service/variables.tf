variable "model_uuid" {
  description = "The model to deploy in."
  type        = string
}

variable "name" {
  description = "The application's name."
  type        = string
}

variable "charm" {
  description = "The charm's name."
  type        = string
}

variable "endpoint" {
  description = "The endpoint to offer to other models."
  type        = string
}

variable "units" {
  description = "The number of units."
  type        = number
  default     = 1
}

variable "constraints" {
  description = "The application's constraints."
  type        = string
  default     = null
}

variable "config" {
  description = "The charm's options."
  type        = map(string)
  default     = {}
}

variable "storage" {
  description = "A directive for each store."
  type        = map(string)
  default     = {}
}
