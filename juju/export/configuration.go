package export

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

const (
	providerFile     = "versions.tf"
	variablesFile    = "variables.tf"
	modelsFile       = "models.tf"
	networkFile      = "network.tf"
	storageFile      = "storage.tf"
	machinesFile     = "machines.tf"
	secretsFile      = "secrets.tf"
	applicationsFile = "applications.tf"
	integrationsFile = "integrations.tf"
	offersFile       = "offers.tf"
	accessFile       = "access.tf"
	importBlocksFile = "imports.tf"
	importScriptFile = "import.sh"
)

var allFiles = []string{
	providerFile, variablesFile, modelsFile, networkFile, storageFile, machinesFile, secretsFile,
	applicationsFile, integrationsFile, offersFile, accessFile, importBlocksFile, importScriptFile,
}

// header starts every file, and is how a later export knows one that it may remove.
const header = "# Written by terraform-provider-juju export.\n\n"

const scriptStart = "#!/bin/sh\n"

// address is a resource's, as in juju_model.prod.
type address struct{ kind, name string }

func (a address) String() string { return a.kind + "." + a.name }

func (a address) attribute(name string) expression { return reference(a.String(), name) }

type importEntry struct {
	to address
	id string
}

// configuration is the set of files as it is being written.
type configuration struct {
	bodies map[string]*body
	// taken counts how often each address was asked for.
	taken map[address]int
	// imports has an entry for each resource.
	imports []importEntry
}

func newConfiguration() *configuration {
	c := &configuration{bodies: map[string]*body{}, taken: map[address]int{}}
	providers := c.file(providerFile).block("terraform").block("required_providers")
	providers.set("juju", object(map[string]string{"source": "juju/juju"}, func(_, text string) expression { return quoted(text) }))
	c.file(providerFile).block("provider", "juju")
	return c
}

func (c *configuration) file(name string) *body {
	if c.bodies[name] == nil {
		c.bodies[name] = &body{hcl: hclwrite.NewEmptyFile().Body()}
	}
	return c.bodies[name]
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// newAddress joins words into a name that no other object of the kind has.
func (c *configuration) newAddress(kind string, words ...string) address {
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(strings.Join(words, "_")), "_"), "_")
	if name == "" || name[0] <= '9' {
		name = strings.TrimSuffix(strings.TrimPrefix(kind, "juju_")+"_"+name, "_")
	}
	wanted := address{kind, name}
	free := wanted
	for c.taken[free] > 0 {
		c.taken[wanted]++
		free.name = fmt.Sprintf("%s_%d", name, c.taken[wanted])
	}
	c.taken[free]++
	return free
}

func (c *configuration) resource(file string, at address, importID string) *body {
	c.imports = append(c.imports, importEntry{at, importID})
	return c.file(file).block("resource", at.kind, at.name)
}

// variable declares an input for what Juju does not reveal. Adopting needs no value, so it has a default,
// which must be one with which the provider refuses to create the object.
func (c *configuration) variable(words []string, description string, valueType, unset expression) expression {
	name := c.newAddress("var", words...).name
	declaration := c.file(variablesFile).block("variable", name)
	declaration.setText("description", description)
	declaration.set("type", valueType)
	declaration.set("sensitive", reference("true"))
	declaration.set("default", unset)
	return reference("var", name)
}

func (c *configuration) files(style importStyle) map[string][]byte {
	files := map[string][]byte{}
	for name, content := range c.bodies {
		files[name] = formatted(content)
	}
	switch style {
	case importBlocks:
		blocks := &body{hcl: hclwrite.NewEmptyFile().Body()}
		for _, entry := range c.imports {
			block := blocks.block("import")
			block.set("to", reference(entry.to.String()))
			block.setText("id", entry.id)
		}
		files[importBlocksFile] = formatted(blocks)
	case importScript:
		script := []byte(scriptStart + header + "set -e\ncd \"$(dirname \"$0\")\"\n\n")
		for _, entry := range c.imports {
			script = fmt.Appendf(script, "\"${TERRAFORM:-terraform}\" import %s '%s'\n", entry.to, strings.ReplaceAll(entry.id, "'", `'\''`))
		}
		files[importScriptFile] = script
	}
	return files
}

func formatted(content *body) []byte {
	return hclwrite.Format(append([]byte(header), content.hcl.BuildTokens(nil).Bytes()...))
}
