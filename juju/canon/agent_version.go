package canon

import (
	"fmt"

	"github.com/juju/version/v2"
)

// AgentVersion returns an error unless text is "" or a version of Juju.
func AgentVersion(text string) error {
	if _, err := version.Parse(text); err != nil && text != "" {
		return fmt.Errorf("%q is not a version of Juju, such as 3.6.12", text)
	}
	return nil
}

// CompareAgentVersions orders a written version against one that Juju reports. A fourth number, which
// Juju gives to binaries that were built locally, counts only if it is written.
func CompareAgentVersions(written, actual string) (order int, ok bool) {
	wanted, writtenErr := version.Parse(written)
	found, actualErr := version.Parse(actual)
	if wanted.Build == 0 {
		found = found.ToPatch()
	}
	return wanted.Compare(found), writtenErr == nil && actualErr == nil
}

// AgentVersionSatisfied reports whether the version that Juju reports is the written one.
func AgentVersionSatisfied(written, actual string) bool {
	order, ok := CompareAgentVersions(written, actual)
	return ok && order == 0
}
