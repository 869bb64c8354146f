module terraform-provider-juju/acctest/lxd/juju/2.9

// This is Juju's own Go version, which selects the run-time defaults that Juju was released with.
go 1.20

require github.com/juju/juju v0.0.0-20230918005335-afb8ee760af7 // 2.9.45

// Go ignores the replace lines of a dependency, so Juju's are repeated here.
replace (
	github.com/altoros/gosigma => github.com/juju/gosigma v1.0.0
	github.com/dustin/go-humanize v1.0.0 => github.com/dustin/go-humanize v0.0.0-20141228071148-145fabdb1ab7
	github.com/hashicorp/raft-boltdb => github.com/juju/raft-boltdb v0.0.0-20200518034108-40b112c917c5
	google.golang.org/grpc/naming => google.golang.org/grpc v1.29.1
	gopkg.in/yaml.v2 => github.com/juju/yaml/v2 v2.0.0
)
