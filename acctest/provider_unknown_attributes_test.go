package acctest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"terraform-provider-juju/acctest/harness"
)

// schemaBlock is a block as `terraform providers schema -json` prints it.
type schemaBlock struct {
	Attributes map[string]struct {
		Type               json.RawMessage
		Required, Optional bool
	}
	BlockTypes map[string]struct {
		Block    schemaBlock
		Nesting  string `json:"nesting_mode"`
		MinItems int    `json:"min_items"`
	} `json:"block_types"`
}

// arguments gives an HCL expression for each path, such as "charm.name". The path of a block makes it a dynamic one.
type arguments map[string]string

const unknown = "terraform_data.late.output"

// soundArguments is enough for a plan of each type, besides its model.
var soundArguments = map[string]arguments{
	"juju_access_model":     {"access": `"read"`, "users": `["nobody"]`},
	"juju_access_offer":     {"offer_url": `"admin/${local.model}.db"`, "read": `["nobody"]`},
	"juju_access_secret":    {"secret_id": `"coj8mulh8b41e8nv6p90"`, "applications": `["db"]`},
	"juju_action":           {"application_name": `"db"`, "action_name": `"backup"`, "action_id": `"1"`},
	"juju_application":      {"name": `"new"`, "charm.name": `"db"`},
	"juju_charm":            {"charm": `"db"`},
	"juju_cloud":            {"name": "local.model", "type": `"maas"`, "auth_types": `["oauth1"]`},
	"juju_credential":       {"name": "local.model", "auth_type": `"empty"`, "cloud.name": "local.machine_cloud"},
	"juju_integration":      {"application.name": `"db"`},
	"juju_kubernetes_cloud": {"name": "local.model", "kubernetes_config": unknown},
	"juju_machine":          {"machine_id": `"0"`},
	"juju_model":            {"name": `"${local.model}-new"`, "cloud.name": "local.machine_cloud"},
	"juju_model_defaults":   {"cloud": "local.machine_cloud", "config": `{ ftp-proxy = "p" }`},
	"juju_offer":            {"application_name": `"db"`, "endpoints": `["db"]`, "url": `"admin/${local.model}.db"`},
	"juju_open_ports":       {"application": `"db"`, "ports": `"80"`},
	"juju_secret":           {"name": `"token"`, "value": `{ token = "t" }`},
	"juju_secret_backend":   {"name": "local.model", "backend_type": `"vault"`, "config_wo": unknown, "config_wo_version": "1"},
	"juju_space":            {"name": `"new"`},
	"juju_ssh_key":          {"payload": `file("key.pub")`},
	"juju_storage_pool":     {"name": `"new"`, "storage_provider": `"tmpfs"`},
	"juju_subnet":           {"cidr": `"192.0.2.0/24"`, "space_name": `"alpha"`},
	"juju_user":             {"name": "local.model", "password": `"secret"`},
}

// partlyUnknown holds the collections that take only certain keys.
var partlyUnknown = arguments{
	"config": "{ port = %[1]s }", "resources": "{ schema = %[1]s }", "storage_directives": "{ data = %[1]s }",
	"endpoint_bindings": `[{ endpoint = %[1]s, space = "alpha" }, { space = %[1]s }, %[1]s]`,
	"regions":           `[{ name = %[1]s }, { name = "east", endpoint = %[1]s }, %[1]s]`,

	"value_wo": "%[1]s", "config_wo": "%[1]s", // a map with a known key is known to be set, which older Terraform cannot take
}

// unknownVariants lists the ways to leave one argument unknown, or a part of it.
func (b schemaBlock) unknownVariants(prefix string) (variants []arguments) {
	for name, attribute := range b.Attributes {
		if !attribute.Required && !attribute.Optional {
			continue
		}
		variants = append(variants, arguments{prefix + name: unknown})
		if kind := string(attribute.Type); strings.HasPrefix(kind, "[") {
			form := "[%s]"
			if strings.HasPrefix(kind, `["map"`) {
				form = "{ some-key = %s }"
			}
			variants = append(variants, arguments{prefix + name: fmt.Sprintf(cmp.Or(partlyUnknown[name], form), unknown)})
		}
	}
	for name, nested := range b.BlockTypes {
		variants = append(variants, nested.Block.unknownVariants(name+".")...)
		if nested.Nesting != "single" {
			variants = append(variants, arguments{name: unknown})
		}
	}
	return variants
}

func (b schemaBlock) body(prefix string, given arguments) (hcl string) {
	for _, name := range slices.Sorted(maps.Keys(b.Attributes)) {
		if attribute := b.Attributes[name]; given[prefix+name] != "" && (attribute.Required || attribute.Optional) {
			hcl += name + " = " + given[prefix+name] + "\n"
		}
	}
	for name, nested := range b.BlockTypes {
		switch inside := nested.Block.body(name+".", given); {
		case given[name] != "":
			hcl += fmt.Sprintf("dynamic %q {\nfor_each = %s\ncontent {\n%s}\n}\n", name, given[name], inside)
		case inside != "":
			hcl += name + " {\n" + inside + "}\n"
			if nested.MinItems == 2 { // the other side of an integration
				hcl += name + " { name = \"web\" }\n"
			}
		}
	}
	return hcl
}

// The model and an application exist, so that the plan's checks run as well as the validators.
func TestUnknownValues_passForEveryAttribute(t *testing.T) {
	tf := harness.New(t, harness.Terraform("1.4"), harness.SandboxCloud, harness.Superuser)
	key, _ := newSSHKey(tf)
	tf.WriteFile("key.pub", string(ssh.MarshalAuthorizedKey(key.PublicKey())))
	writeCharmArchive(tf, "local.charm", map[string]string{
		"metadata.yaml": "name: local\nsummary: s\ndescription: d\n",
		"manifest.yaml": "bases:\n- {name: ubuntu, channel: '24.04', architectures: [amd64]}\n",
		"dispatch":      "#!/bin/sh\n",
	})
	plan := harness.MachineModel + appHCL("db", dbCharm, "units = 0")
	tf.ApplyOnly(plan)

	type schemas map[string]struct{ Block schemaBlock }
	var printed struct {
		Providers map[string]struct {
			Resources   schemas `json:"resource_schemas"`
			DataSources schemas `json:"data_source_schemas"`
		} `json:"provider_schemas"`
	}
	tf.Must(json.Unmarshal([]byte(tf.Run("providers", "schema", "-json").ExpectSuccess().Raw), &printed))
	plan += `resource "terraform_data" "late" { input = timestamp() == "" ? null : jsondecode(timestamp()) }` + "\n"
	count := 0
	for _, provider := range printed.Providers {
		for mode, types := range map[string]schemas{"resource": provider.Resources, "data": provider.DataSources} {
			for kind, schema := range types {
				for _, variant := range schema.Block.unknownVariants("") {
					given := arguments{"model_uuid": "juju_model.this.uuid"}
					maps.Copy(given, soundArguments[kind])
					label := strings.ReplaceAll(slices.Collect(maps.Keys(variant))[0], ".", "-")
					if strings.HasPrefix(label, "local_charm") { // it stands in place of the charm block
						delete(given, "charm.name")
						maps.Copy(given, arguments{"local_charm.name": `"local"`, "local_charm.path": `"local.charm"`})
					}
					maps.Copy(given, variant)
					count++
					plan += fmt.Sprintf("%s %q \"%s-%d\" {\n%s}\n", mode, kind, label, count, schema.Block.body("", given))
				}
			}
		}
	}
	harness.Contains(t, plan, "target_controller = "+unknown)
	harness.Contains(t, plan, `data "juju_charm" "channel-`)
	tf.Config(plan)
	tf.Run("plan").ExpectSuccess()
}
