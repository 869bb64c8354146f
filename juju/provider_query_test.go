package juju

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// With another identity schema, state would not pass between the two providers. With other lists, query files would not.
func TestSchema_hasUpstreamsIdentitiesAndLists(t *testing.T) {
	identities, err := NewServer().GetResourceIdentitySchemas(t.Context(), &tfprotov5.GetResourceIdentitySchemasRequest{})
	if err != nil {
		t.Fatal(err)
	}
	describe := func(ty tftypes.Type, required bool) string {
		use := map[bool]string{true: " required", false: " optional"}[required]
		return strings.ToLower(strings.TrimPrefix(ty.String(), "tftypes.")) + use
	}
	var got []string
	for name, schema := range identities.IdentitySchemas {
		for _, a := range schema.IdentityAttributes {
			got = append(got, fmt.Sprintf("identity.%s.%s version=%d %s", name, a.Name, schema.Version, describe(a.Type, a.RequiredForImport)))
		}
	}
	served := servedSchema(t)
	for name, schema := range served.ListResourceSchemas {
		for _, a := range schema.Block.Attributes {
			got = append(got, fmt.Sprintf("list.%s.%s %s", name, a.Name, describe(a.Type, a.Required)))
		}
	}
	slices.Sort(got)

	fixture, err := os.ReadFile("testdata/upstream-query.txt")
	if err != nil {
		t.Fatal(err)
	}
	want := slices.DeleteFunc(strings.Split(strings.TrimSpace(string(fixture)), "\n"), func(line string) bool {
		return strings.HasPrefix(line, "#")
	})
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the identities and lists differ from upstream's (-want +got):\n%s", diff)
	}
}

// Only what is optional and computed can be left out of a configuration without a change in the plan.
func TestSchema_generatesAllButComputedAttributes(t *testing.T) {
	count := 0
	for name, resource := range provider().Resources {
		for _, path := range resource.NotGenerated {
			attributes := resource.Schema
			block, inner, nested := strings.Cut(path, ".0.")
			if nested {
				attributes, path = attributes[block].Elem.(*schema.Resource).Schema, inner
			}
			if count++; attributes[path] == nil || !attributes[path].Optional || !attributes[path].Computed {
				t.Errorf("%s leaves %s out of generated configuration, and it is not optional and computed", name, path)
			}
		}
	}
	if count == 0 {
		t.Error("no resource leaves anything out")
	}
}
