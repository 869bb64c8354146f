// Package acctest holds the acceptance tests. Run them with "make test".
package acctest

import (
	"testing"

	"terraform-provider-juju/acctest/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
