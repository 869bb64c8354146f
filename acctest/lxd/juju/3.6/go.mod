module terraform-provider-juju/acctest/lxd/juju/3.6

go 1.25.11

require github.com/juju/juju v0.0.0-20260624121659-3cabf69373cf // 3.6.25

// Go ignores the replace lines of a dependency, so Juju's are repeated here.
replace (
	go.opencensus.io => github.com/census-instrumentation/opencensus-go v0.24.0
	go.uber.org/mock => go.uber.org/mock v0.4.0
	gopkg.in/yaml.v2 => github.com/juju/yaml/v2 v2.0.0
)
