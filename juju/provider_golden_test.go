package juju_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"terraform-provider-juju/juju"
)

var updateGolden = flag.Bool("update", false, "rewrite testdata/schema.golden from the served schema")

// schemaLines has one line for each schema, block and attribute. Each line starts with its whole path, so that it can be
// read alone in a diff.
type schemaLines []string

func (l *schemaLines) add(path, kind string, flags map[string]bool, description string, markup tfprotov5.StringKind) {
	var set []string
	for name, isSet := range flags {
		if isSet {
			set = append(set, name)
		}
	}
	slices.Sort(set)
	words := append([]string{path, kind}, set...)
	if description != "" {
		words = append(words, fmt.Sprintf("%s %q", strings.ToLower(markup.String()), description))
	}
	*l = append(*l, strings.Join(words, " "))
}

func (l *schemaLines) addSchema(path string, schema *tfprotov5.Schema) {
	if schema != nil && schema.Block != nil {
		l.addBlock(path, fmt.Sprint("version=", schema.Version), schema.Block)
	}
}

func (l *schemaLines) addBlock(path, kind string, block *tfprotov5.SchemaBlock) {
	l.add(path, kind, map[string]bool{"deprecated": block.Deprecated}, block.Description, block.DescriptionKind)
	for _, a := range block.Attributes {
		flags := map[string]bool{
			"required": a.Required, "optional": a.Optional, "computed": a.Computed,
			"sensitive": a.Sensitive, "write-only": a.WriteOnly, "deprecated": a.Deprecated,
		}
		l.add(path+"."+a.Name, strings.ReplaceAll(a.Type.String(), "tftypes.", ""), flags, a.Description, a.DescriptionKind)
	}
	for _, nested := range block.BlockTypes {
		kind := fmt.Sprintf("block=%s min=%d max=%d", strings.ToLower(nested.Nesting.String()), nested.MinItems, nested.MaxItems)
		l.addBlock(path+"."+nested.TypeName, kind, nested.Block)
	}
}

// Configurations and stored state depend on the schema, so every change to it must show in review.
func TestProvider_goldenSchema(t *testing.T) {
	served, err := juju.NewServer().GetProviderSchema(t.Context(), &tfprotov5.GetProviderSchemaRequest{})
	if err != nil {
		t.Fatal(err)
	}
	for _, diagnostic := range served.Diagnostics {
		t.Fatalf("%s: %s", diagnostic.Summary, diagnostic.Detail)
	}
	var got schemaLines
	got.addSchema("provider", served.Provider)
	got.addSchema("provider_meta", served.ProviderMeta)
	for name, schema := range served.ResourceSchemas {
		got.addSchema("resource."+name, schema)
	}
	for name, schema := range served.DataSourceSchemas {
		got.addSchema("data."+name, schema)
	}
	slices.Sort(got)

	const path = "testdata/schema.golden"
	if *updateGolden {
		if err := os.WriteFile(path, []byte(strings.Join(got, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.Split(strings.TrimSpace(string(want)), "\n"), []string(got)); diff != "" {
		t.Errorf("the served schema differs from %s (-want +got):\n%s\n"+
			"If that is intended, run: go test ./juju -run TestProvider_goldenSchema -update", path, diff)
	}
}
