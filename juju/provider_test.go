package juju

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-juju/juju/shim"
)

func TestProvider_passesTheSDKsOwnChecks(t *testing.T) {
	p := provider()
	shim.NewServer(p) // registers the resources
	if err := p.InternalValidate(); err != nil {
		t.Fatal(err)
	}
}

// declaration is an attribute as testdata/upstream-attributes.txt spells it.
type declaration struct{ kind, use string }

type declarations map[string]declaration

func (d declarations) addBlock(path string, block *tfprotov5.SchemaBlock) {
	for _, attribute := range block.Attributes {
		use := "computed"
		if attribute.Required {
			use = "required"
		} else if attribute.Optional {
			use = "optional"
		}
		d.addAttribute(path+"."+attribute.Name, attribute.Type, use)
	}
	kinds := map[tfprotov5.SchemaNestedBlockNestingMode]string{
		tfprotov5.SchemaNestedBlockNestingModeSingle: "object",
		tfprotov5.SchemaNestedBlockNestingModeList:   "list(object)",
		tfprotov5.SchemaNestedBlockNestingModeSet:    "set(object)",
	}
	for _, nested := range block.BlockTypes {
		d[path+"."+nested.TypeName] = declaration{kinds[nested.Nesting], "block"}
		d.addBlock(path+"."+nested.TypeName, nested.Block)
	}
}

func (d declarations) addAttribute(path string, ty tftypes.Type, use string) {
	var describe func(ty tftypes.Type) string
	describe = func(ty tftypes.Type) string {
		switch ty := ty.(type) {
		case tftypes.List:
			return "list(" + describe(ty.ElementType) + ")"
		case tftypes.Set:
			return "set(" + describe(ty.ElementType) + ")"
		case tftypes.Map:
			return "map(" + describe(ty.ElementType) + ")"
		case tftypes.Object:
			for name, member := range ty.AttributeTypes {
				// A value of an object type has to name every member.
				d.addAttribute(path+"."+name, member, strings.Replace(use, "optional", "required", 1))
			}
			return "object"
		}
		return strings.ToLower(strings.TrimPrefix(ty.String(), "tftypes."))
	}
	d[path] = declaration{describe(ty), use}
}

// find takes a map of strings for an object of optional strings, which old Terraform cannot declare.
func (d declarations) find(path string) (declaration, bool) {
	if parent := d[path[:strings.LastIndex(path, ".")]]; strings.HasSuffix(parent.kind, "(map(string))") {
		return declaration{"string", "optional"}, true
	}
	found, ok := d[path]
	found.kind = strings.Replace(found.kind, "(map(string))", "(object)", 1)
	return found, ok
}

func servedSchema(t *testing.T) *tfprotov5.GetProviderSchemaResponse {
	t.Helper()
	served, err := NewServer().GetProviderSchema(t.Context(), &tfprotov5.GetProviderSchemaRequest{})
	if err != nil {
		t.Fatal(err)
	}
	return served
}

func TestSchema_hasEveryAttributeOfUpstream(t *testing.T) {
	for _, file := range []string{"testdata/upstream-attributes.txt", upstream2Attributes} {
		t.Run(file, func(t *testing.T) { expectAttributesOf(t, file) })
	}
}

const upstream2Attributes = "testdata/upstream-2-attributes.txt"

func expectAttributesOf(t *testing.T, file string) {
	served, ours := servedSchema(t), declarations{}
	ours.addBlock("provider.juju", served.Provider.Block)
	for name, schema := range served.ResourceSchemas {
		ours.addBlock("resource."+name, schema.Block)
	}
	for name, schema := range served.DataSourceSchemas {
		ours.addBlock("data."+name, schema.Block)
	}
	fixture, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	required := map[string]bool{}
	for line := range strings.Lines(string(fixture)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.Fields(line)
		path, want := fields[0], declaration{fields[1], fields[2]}
		required[path] = want.use == "required"
		got, ok := ours.find(path)
		usable := got.use == want.use || got.use == "optional" && want.use != "block"
		// Upstream itself has made sets of some lists, which plans write alike.
		becameASet := want.kind == "list(string)" && got.kind == "set(string)" && strings.Contains(string(fixture), path+" set(string)")
		if !ok || got.kind != want.kind && !becameASet || !usable {
			t.Errorf("%s is %v, and upstream's is %v", path, got, want)
		}
	}
	for path, got := range ours {
		parts := strings.Split(path, ".")
		// A member is needed only if upstream's plans have its block.
		_, upstreams := required[parts[0]+"."+parts[1]+".id"]
		if len(parts) > 3 {
			_, upstreams = required[strings.Join(parts[:3], ".")]
		}
		if upstreams && got.use == "required" && !required[path] {
			t.Errorf("%s is required, and upstream's plans leave it out", path)
		}
	}
}

// marksOf adds "computed", "sensitive" and "write-only" to the path of each attribute that is so.
func marksOf(marks map[string]bool, path string, block *tfprotov5.SchemaBlock) {
	for _, a := range block.Attributes {
		at := path + "." + a.Name
		marks[at+" computed"], marks[at+" sensitive"], marks[at+" write-only"] = a.Computed, a.Sensitive, a.WriteOnly
	}
	for _, nested := range block.BlockTypes {
		marksOf(marks, path+"."+nested.TypeName, nested.Block)
	}
}

// A value that is not computed is null where upstream's is not, and another sensitive mark breaks outputs or shows a secret.
func TestSchema_hasUpstreamsMarks(t *testing.T) {
	served, ours := servedSchema(t), map[string]bool{}
	marksOf(ours, "provider.juju", served.Provider.Block)
	for name, schema := range served.ResourceSchemas {
		marksOf(ours, "resource."+name, schema.Block)
	}
	for name, schema := range served.DataSourceSchemas {
		marksOf(ours, "data."+name, schema.Block)
	}
	fixture, err := os.ReadFile(upstream2Attributes)
	if err != nil {
		t.Fatal(err)
	}
	var differences []string
	for line := range strings.Lines(string(fixture)) {
		fields := strings.Fields(line)
		for _, mark := range []string{"computed", "sensitive", "write-only"} {
			got, declared := ours[fields[0]+" "+mark]
			want := slices.Contains(fields[2:], mark)
			switch {
			case fields[0] == "#", got == want:
			case want && (declared || mark != "computed"): // the members of an object have no marks of their own
				differences = append(differences, fields[0]+" is not "+mark)
			case got && mark != "computed":
				differences = append(differences, fields[0]+" is "+mark)
			}
		}
	}
	deliberate := []string{
		// Protocol 5 marks only whole attributes.
		"provider.juju.offering_controllers is sensitive",
		"provider.juju.offering_controllers.client_secret is not sensitive",
		"provider.juju.offering_controllers.password is not sensitive",
		// Leaving them out removes them.
		"resource.juju_application.constraints is not computed",
		// A mark on the whole map would make every output of a whole application an error.
		"resource.juju_application.registry_credentials.password is not sensitive",
		// Upstream's framework needs the mark for a default, and the SDK does not.
		"resource.juju_application.trust is not computed",
		"resource.juju_offer.allow_force_destroy is not computed",
	}
	if diff := cmp.Diff(deliberate, differences); diff != "" {
		t.Errorf("the differences from upstream (-deliberate +found):\n%s", diff)
	}
}

// With a lower version upstream's state does not load, and with a higher one there is no way back.
func TestSchema_hasUpstreamsVersions(t *testing.T) {
	served := servedSchema(t)
	for name, want := range map[string]int64{
		"juju_access_model": 2, "juju_access_offer": 0, "juju_access_secret": 2, "juju_application": 1, "juju_cloud": 0,
		"juju_credential": 0, "juju_integration": 1, "juju_kubernetes_cloud": 0, "juju_machine": 1, "juju_model": 0,
		"juju_offer": 2, "juju_secret": 1, "juju_ssh_key": 1, "juju_storage_pool": 0, "juju_user": 0,
		"juju_action": 0, "juju_secret_backend": 0, "juju_space": 0, "juju_subnet": 0,
	} {
		if got := served.ResourceSchemas[name].Version; got != want {
			t.Errorf("%s has version %d, want %d", name, got, want)
		}
	}
}
