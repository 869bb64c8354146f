package main

import (
	"fmt"
	"os"
	"strings"
	"testing/fstest"
)

// smallestSize is a model and one application.
const smallestSize = 2

const (
	syntheticMetadata = `name: node
summary: A link in a chain
description: A charm for benchmarks. It runs no workload.
containers:
  node: {resource: image}
resources:
  image: {type: oci-image}
provides:
  server: {interface: node}
requires:
  client: {interface: node}
`
	syntheticConfig = `options:
  port: {type: int, default: 80, description: A number}
`
	syntheticModel = `terraform {
  required_providers {
    juju = { source = "juju/juju" }
  }
}

resource "juju_model" "this" {
  name       = "bench"
  credential = "microk8s"
  cloud { name = "microk8s" }
}
`
	syntheticApplication = `
resource "juju_application" "node%[1]d" {
  model_uuid = juju_model.this.uuid
  name       = "node%[1]d"
  config     = { port = 8080 }
  charm { name = "node" }
}
`
	syntheticIntegration = `
resource "juju_integration" "node%[1]d_node%[2]d" {
  model_uuid = juju_model.this.uuid
  application {
    name     = juju_application.node%[1]d.name
    endpoint = "client"
  }
  application {
    name     = juju_application.node%[2]d.name
    endpoint = "server"
  }
}
`
)

// syntheticPlan has size resources: a model, and applications that each
// integrate with the two before. Each is a block of its own, since with count
// every integration would depend on every application.
func syntheticPlan(size int) string {
	blocks := []string{syntheticModel}
	for n := 0; len(blocks) < size; n++ {
		blocks = append(blocks, fmt.Sprintf(syntheticApplication, n))
		for earlier := max(n-2, 0); earlier < n; earlier++ {
			blocks = append(blocks, fmt.Sprintf(syntheticIntegration, n, earlier))
		}
	}
	return strings.Join(blocks[:size], "")
}

// pairsPlan has a model, and pairs of applications with one integration in each.
func pairsPlan(pairs int) string {
	blocks := []string{syntheticModel}
	for n := 0; n < 2*pairs; n += 2 {
		blocks = append(blocks, fmt.Sprintf(syntheticApplication, n), fmt.Sprintf(syntheticApplication, n+1), fmt.Sprintf(syntheticIntegration, n+1, n))
	}
	return strings.Join(blocks, "")
}

func writeSynthetic(dir, name, configuration string) (subject, error) {
	err := os.CopyFS(dir, fstest.MapFS{
		"main.tf":                   {Data: []byte(configuration)},
		"charms/node/metadata.yaml": {Data: []byte(syntheticMetadata)},
		"charms/node/config.yaml":   {Data: []byte(syntheticConfig)},
	})
	return subject{name: name, dir: dir, charms: []string{dir + "/charms"}}, err
}
