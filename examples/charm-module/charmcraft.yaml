type: charm
name: guestbook-k8s
summary: A guest book
description: A web application that keeps its entries in PostgreSQL.

base: ubuntu@24.04
platforms:
  amd64:
  arm64:

parts:
  charm:
    plugin: charm
    source: .

assumes:
  - k8s-api

containers:
  guestbook:
    resource: guestbook-image

resources:
  guestbook-image:
    type: oci-image

requires:
  database:
    interface: postgresql_client
    limit: 1

config:
  options:
    title:
      type: string
      default: Guest book
      description: The heading of the page.

actions:
  get-admin-password:
    description: Returns the administrator's password.
