module terraform-provider-juju/acctest/lxd/juju/4

go 1.26.5

require github.com/juju/juju v0.0.0-20260713142945-570e41eadd7e // 4.1-beta2

// Go ignores the replace lines of a dependency, so those of Juju that its programs need are repeated here.
replace (
	go.opencensus.io => github.com/census-instrumentation/opencensus-go v0.24.0
	gopkg.in/check.v1 => github.com/hpidcock/gc-compat-tc v0.0.0-20260112233041-5b2ef070e94b
	gopkg.in/yaml.v2 => github.com/juju/yaml/v2 v2.0.0
)
