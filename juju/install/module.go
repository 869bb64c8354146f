package install

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclparse"
)

// module is what the files of one folder say of providers and of other modules. A later file's entry takes the place of an
// earlier one's, which is what an override file does, and which Terraform allows no other file.
type module struct {
	files, tofuFiles int
	// required is by local name, and blocks has the version argument of provider blocks.
	required map[string]requiredProvider
	blocks   map[providerBlock]requirement
	// calls has the source of each module block, or "" if that is not a plain string.
	calls map[string]string

	diagnostics hcl.Diagnostics
}

type requiredProvider struct {
	source string
	requirement
}

type providerBlock struct{ name, alias string }

// parseModule reads a folder as Terraform does or as OpenTofu does, for which a .tofu file hides the .tf file of its name.
func parseModule(dir string, asOpenTofu bool) (*module, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
		return entry.IsDir() || strings.HasPrefix(entry.Name(), ".") // such as an editor's lock
	})
	var primary, overrides []string
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".json")
		extension := filepath.Ext(name)
		stem := strings.TrimSuffix(name, extension)
		tofuName := stem + ".tofu" + strings.TrimPrefix(entry.Name(), name)
		wanted := ".tf"
		if asOpenTofu && slices.ContainsFunc(entries, func(other os.DirEntry) bool { return other.Name() == tofuName }) {
			wanted = ".tofu"
		}
		switch path := filepath.Join(dir, entry.Name()); {
		case extension != wanted:
		case stem == "override", strings.HasSuffix(stem, "_override"):
			overrides = append(overrides, path)
		default:
			primary = append(primary, path)
		}
	}
	m := &module{required: map[string]requiredProvider{}, blocks: map[providerBlock]requirement{}, calls: map[string]string{}}
	for _, path := range append(primary, overrides...) {
		if err := m.readFile(path); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *module) readFile(path string) error {
	content, err := fileLimit.Read(path)
	if err != nil {
		return err
	}
	parse := hclparse.NewParser().ParseHCL
	if strings.HasSuffix(path, ".json") {
		parse = hclparse.NewParser().ParseJSON
	}
	file, diagnostics := parse(content, path)
	if diagnostics.HasErrors() {
		return firstError(diagnostics)
	}
	m.files++
	if strings.HasSuffix(strings.TrimSuffix(path, ".json"), ".tofu") {
		m.tofuFiles++
	}
	top := m.content(file.Body, &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "terraform"}, {Type: "provider", LabelNames: []string{"name"}}, {Type: "module", LabelNames: []string{"name"}},
	}})
	for _, block := range top.Blocks {
		switch block.Type {
		case "terraform":
			m.readRequiredProviders(block.Body)
		case "provider":
			m.readProviderBlock(block)
		case "module":
			if source := m.attributes(block.Body, "source")["source"]; source != nil {
				var text string
				_ = gohcl.DecodeExpression(source.Expr, nil, &text) // a source with variables is found among the fetched modules
				m.calls[block.Labels[0]] = text
			}
		}
	}
	return firstError(m.diagnostics)
}

func (m *module) readRequiredProviders(terraform hcl.Body) {
	for _, block := range m.content(terraform, &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "required_providers"}}}).Blocks {
		entries, diagnostics := block.Body.JustAttributes()
		m.diagnostics = m.diagnostics.Extend(diagnostics)
		for name, entry := range entries {
			m.required[name] = m.readRequiredProvider(entry.Expr)
		}
	}
}

// readRequiredProvider takes an object apart instead of evaluating it, since configuration_aliases holds references.
func (m *module) readRequiredProvider(entry hcl.Expression) (provider requiredProvider) {
	pairs, notAnObject := hcl.ExprMap(entry)
	if notAnObject.HasErrors() { // Terraform 0.12's form is the constraint alone
		provider.requirement = m.requirement(entry)
	}
	for _, pair := range pairs {
		switch m.text(pair.Key) {
		case "source":
			provider.source = m.text(pair.Value)
		case "version":
			provider.requirement = m.requirement(pair.Value)
		}
	}
	return provider
}

func (m *module) readProviderBlock(block *hcl.Block) {
	attributes, key := m.attributes(block.Body, "alias", "version"), providerBlock{name: block.Labels[0]}
	if alias := attributes["alias"]; alias != nil {
		key.alias = m.text(alias.Expr)
	}
	if version := attributes["version"]; version != nil {
		m.blocks[key] = m.requirement(version.Expr)
	}
}

// requirements lists the constraints on this provider, under whatever local name.
func (m *module) requirements() (found []requirement) {
	isOurs := func(name string) bool {
		source := m.required[name].source
		return isOurSource(source) || source == "" && name == "juju"
	}
	for name, provider := range m.required {
		if isOurs(name) && provider.constraint != "" {
			found = append(found, provider.requirement)
		}
	}
	for block, stated := range m.blocks {
		if isOurs(block.name) && stated.constraint != "" {
			found = append(found, stated)
		}
	}
	slices.SortFunc(found, func(a, b requirement) int { return strings.Compare(a.place, b.place) })
	return found
}

func (m *module) requirement(constraint hcl.Expression) requirement {
	at := constraint.Range()
	return requirement{strings.TrimSpace(m.text(constraint)), fmt.Sprintf("%s:%d", at.Filename, at.Start.Line)}
}

func (m *module) text(expression hcl.Expression) (text string) {
	m.diagnostics = m.diagnostics.Extend(gohcl.DecodeExpression(expression, nil, &text))
	return text
}

func (m *module) content(body hcl.Body, schema *hcl.BodySchema) *hcl.BodyContent {
	content, _, diagnostics := body.PartialContent(schema)
	m.diagnostics = m.diagnostics.Extend(diagnostics)
	return content
}

func (m *module) attributes(body hcl.Body, names ...string) hcl.Attributes {
	schema := &hcl.BodySchema{}
	for _, name := range names {
		schema.Attributes = append(schema.Attributes, hcl.AttributeSchema{Name: name})
	}
	return m.content(body, schema).Attributes
}
