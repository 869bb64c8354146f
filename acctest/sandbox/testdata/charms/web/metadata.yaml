name: web
summary: Needs a database.
description: Needs a database.
requires:
  db: {interface: sql}
peers:
  cluster: {interface: web-peers}
resources:
  site: {type: file, filename: site.txt}
  image: {type: oci-image}
