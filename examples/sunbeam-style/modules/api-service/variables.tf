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

variable "database" {
  description = "The application that holds the API's data."
  type        = string
}

variable "backends" {
  description = "The application to integrate with each other endpoint."
  type        = map(string)
}
