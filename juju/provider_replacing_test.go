package juju

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// An attribute replaces its resource if it is ForceNew, or if the resource's own plan decides so, as its description then says.
func TestProvider_listsEveryReplacingAttribute(t *testing.T) {
	const file = "testdata/replacing-attributes.txt"
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	listed, saysSo := strings.Split(string(content), "\n"), regexp.MustCompile(`\breplaces (the|it)\b`)
	for kind, resource := range provider().Resources {
		for name, attribute := range resource.Schema {
			replaces := attribute.ForceNew || saysSo.MatchString(strings.ReplaceAll(attribute.Description, "never replaces", ""))
			if replaces && !slices.Contains(listed, kind+"."+name) {
				t.Errorf("%s lacks %s.%s", file, kind, name)
			}
		}
	}
}
