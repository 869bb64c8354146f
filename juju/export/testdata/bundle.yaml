name: shop
series: jammy
variables:
  origin: &origin cloud:jammy
  common: &common {charm: web, channel: edge, num_units: 1}
machines:
  "0": {constraints: mem=4G}
  "1":
applications:
  db:
    charm: ch:db
    channel: "14"
    revision: 3
    num_units: 3
    to: ["0", "lxd:1"]
    bindings: {"": inner, db: inner, metrics: outer}
    storage: {data: "10G,ebs"}
    annotations: {gui-x: "10"}
    options:
      source: *origin
      motd: include-file://motd.txt
      key: include-base64://key.bin
      ratio: 0.5
      unset:
      script: |
        echo "${HOME}"
        exit
  web:
    <<: *common
    num_units: 2
    to: [lxd:db]
    exposed: true
    resources: {image: "registry.example.com/web:1", theme: ./motd.txt, follows: -1}
  alone: *common
  logger: {charm: logger, base: ubuntu@24.04}
saas:
  metrics: {url: "other:ann/cos.prometheus"}
relations:
  - [web, "db:db"]
  - [metrics, db]
---
# Nothing but a comment.
---
applications:
  db:
    exposed-endpoints:
      db: {expose-to-spaces: [inner]}
    offers:
      sql: {endpoints: [db], acl: {bob: admin}}
