// Package acctest holds the acceptance tests. Run them with "make test".
//
// A test's file is named after what it tests, and the test after its file:
//
//	resource_NAME_test.go      one resource, its faults included   TestName_behaviour
//	data_source_NAME_test.go   one data source                     TestDataSourceName
//	provider_SUBJECT_test.go   what holds for several resources,   TestSubject_behaviour
//	                           or for the provider as a whole
//
// A resource with many tests goes on in resource_NAME_PART_test.go. A data source that only reads back what a
// resource made is checked in that resource's life cycle, and juju_subnet is tested with juju_space.
//
// A helper that is about one resource stays with that resource's tests. The other shared helpers are in
// hcl_test.go and helpers_*_test.go. harness_*test.go and assertions_test.go check the tests' own tools.
package acctest

import (
	"testing"

	"terraform-provider-juju/acctest/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
