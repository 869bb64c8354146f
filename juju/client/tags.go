package client

import (
	"fmt"
	"strings"

	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"
)

// Tags are built by hand because Juju's constructors panic on a malformed name;
// the controller refuses one politely.

func userTag(name string) string { return "user-" + name }

func cloudTag(name string) string { return "cloud-" + name }

func applicationTag(name string) string { return "application-" + name }

func unitTag(name string) string { return "unit-" + strings.ReplaceAll(name, "/", "-") }

func machineTag(id string) string { return "machine-" + strings.ReplaceAll(id, "/", "-") }

func spaceTag(name string) string { return "space-" + name }

func taskTag(id string) string { return "action-" + id }

// credentialTag takes a credential's short name, or its whole "cloud/owner/name".
func credentialTag(cloud, owner, name string) (string, error) {
	id := name
	if strings.Count(name, "/") != 2 {
		id = cloud + "/" + owner + "/" + name
	}
	if !names.IsValidCloudCredential(id) {
		return "", fmt.Errorf("%q is not a valid credential name", name)
	}
	return names.NewCloudCredentialTag(id).String(), nil
}

func credentialNameOf(tag string) string {
	parsed, err := names.ParseCloudCredentialTag(tag)
	if err != nil {
		return tag
	}
	return parsed.Name()
}

func entities(tags ...string) params.Entities {
	list := make([]params.Entity, len(tags))
	for i, tag := range tags {
		list[i].Tag = tag
	}
	return params.Entities{Entities: list}
}

func applicationEntities(applications []string) params.Entities {
	tags := make([]string, len(applications))
	for i, name := range applications {
		tags[i] = applicationTag(name)
	}
	return entities(tags...)
}
