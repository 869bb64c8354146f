package stubs

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	jujucharm "github.com/juju/charm/v12"
	"github.com/juju/juju/storage"
	"gopkg.in/yaml.v2" // it quotes what Juju, which reads YAML 1.1, would take for a boolean

	"terraform-provider-juju/acctest/sandbox/charmhub"
	"terraform-provider-juju/juju/canon"
)

type mapping = map[string]any

// charm is what the plans need of one charm.
type charm struct {
	name string
	// real is the metadata of a charm that the user has. It gets no stand-in.
	real *jujucharm.Meta
	// fromStore is false if the charm is only deployed from a file, and so needs no stand-in either.
	fromStore bool

	subordinate, hasUnits bool
	// options has the type of each.
	options                        map[string]string
	storage, resources, actions    mapping
	bindable, bases, architectures []string
}

func newCharm(name string) *charm {
	return &charm{name: name, options: map[string]string{}, storage: mapping{}, resources: mapping{}, actions: mapping{}}
}

func (c *charm) addApplication(r *resource, block charmBlock) {
	c.fromStore = c.fromStore || block.Path == ""
	c.hasUnits = c.hasUnits || r.Units == nil || *r.Units > 0
	for name, value := range withUnknown(r.Config, r.unknown.Config) {
		c.options[name] = commonType(c.options[name], typeOf(value))
	}
	for name, directive := range withUnknown(r.StorageDirectives, r.unknown.StorageDirectives) {
		if parsed, err := storage.ParseConstraints(text(directive)); err == nil && parsed.Count != 1 {
			c.storage[name] = mapping{"type": "filesystem", "multiple": mapping{"range": "0-"}}
		} else if c.storage[name] == nil {
			c.storage[name] = mapping{"type": "filesystem"}
		}
	}
	c.addResources(withUnknown(r.Resources, r.unknown.Resources))
	for _, binding := range r.EndpointBindings {
		c.bindable = append(c.bindable, binding.Endpoint)
	}
	for _, rule := range r.Expose {
		c.bindable = append(c.bindable, canon.List(rule.Endpoints)...)
	}
	c.addPlatform(canon.DefaultBase(block.Base, block.Series), r.Constraints)
}

// typeOf returns the narrowest type that gives a value back as it was written.
func typeOf(value *string) string {
	written := text(value)
	if integer, err := strconv.Atoi(written); err == nil && strconv.Itoa(integer) == written {
		return "int"
	}
	if number, err := strconv.ParseFloat(written, 64); err == nil && strings.Contains(written, ".") && strconv.FormatFloat(number, 'f', -1, 64) == written {
		return "float"
	}
	if written == "true" || written == "false" {
		return "boolean"
	}
	return "string"
}

func commonType(a, b string) string {
	switch {
	case a == "" || a == b:
		return b
	case a == "int" && b == "float", a == "float" && b == "int":
		return "float"
	}
	return "string"
}

// addResources goes by the value, where that is a file or an image, and by the name, where it is a revision or unknown.
func (c *charm) addResources(pins map[string]*string) {
	for name, pin := range pins {
		written := text(pin)
		_, notRevision := strconv.Atoi(cmp.Or(written, "0"))
		_, notFile := os.Stat(written)
		isPath := notFile == nil || strings.HasPrefix(written, ".") || strings.HasPrefix(written, "/")
		if strings.Contains(name, "image") || notRevision != nil && !isPath {
			c.resources[name] = mapping{"type": "oci-image"}
		} else if c.resources[name] == nil {
			c.resources[name] = mapping{"type": "file", "filename": name}
		}
	}
}

// addPlatform notes a base or an architecture that the sandbox would not give a charm by itself.
func (c *charm) addPlatform(base, constraints string) {
	if base, _, _ = strings.Cut(base, "/"); base != "" && !slices.Contains(slices.Concat(charmhub.DefaultBases, c.bases), base) {
		c.bases = append(c.bases, base)
	}
	if arch := canon.ConstraintsArch(constraints); arch != "" && !slices.Contains(slices.Concat(charmhub.DefaultArchitectures, c.architectures), arch) {
		c.architectures = append(c.architectures, arch)
	}
}

func (c *charm) addAction(r *resource) {
	if r.ActionName == "" {
		return
	}
	if c.actions[r.ActionName] == nil {
		c.actions[r.ActionName] = mapping{"params": mapping{}}
	}
	for name := range withUnknown(r.Args, r.unknown.Args) {
		c.actions[r.ActionName].(mapping)["params"].(mapping)[name] = mapping{"type": "string"}
	}
}

// render returns the stand-in's files by name, with nil for those that it does not need.
func (c *charm) render(all endpoints) (map[string][]byte, error) {
	options := mapping{}
	for name, kind := range c.options {
		options[name] = mapping{"type": kind}
	}
	files := map[string][]byte{}
	for name, document := range map[string]mapping{
		"metadata.yaml": c.metadata(all), "config.yaml": {"options": options}, "actions.yaml": c.actions, "manifest.yaml": c.manifest(),
	} {
		files[name] = nil
		if len(document) > 0 {
			var err error
			if files[name], err = yaml.Marshal(document); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func (c *charm) metadata(all endpoints) mapping {
	provided, required, bindings := mapping{}, mapping{}, mapping{}
	attached := false
	for _, e := range all.of(c.name) {
		switch provides, interfaceName := all.role(e); {
		case provides && interfaceName == jujuInfo: // every charm does
		case provides:
			provided[e.name] = mapping{"interface": interfaceName}
		case interfaceName == jujuInfo:
			required[e.name], attached = mapping{"interface": jujuInfo, "scope": "container"}, true
		default:
			required[e.name] = mapping{"interface": interfaceName}
		}
	}
	if c.subordinate && !attached {
		required[jujuInfo] = mapping{"interface": jujuInfo, "scope": "container"}
	}
	for _, name := range c.bindable {
		if name != "" && name != jujuInfo && all[endpoint{c.name, name}] == nil {
			bindings[name] = nil
		}
	}
	resources, containers := maps.Clone(c.resources), mapping{}
	if strings.HasSuffix(c.name, "-k8s") {
		resources["workload-image"], containers["workload"] = mapping{"type": "oci-image"}, mapping{"resource": "workload-image"}
	}
	meta := mapping{"name": c.name, "summary": "A stand-in for " + c.name, "description": "It has only what one plan uses."}
	for key, section := range map[string]mapping{
		"provides": provided, "requires": required, "extra-bindings": bindings, "storage": c.storage, "resources": resources, "containers": containers,
	} {
		if len(section) > 0 {
			meta[key] = section
		}
	}
	if c.subordinate {
		meta["subordinate"] = true
	}
	return meta
}

func (c *charm) manifest() mapping {
	if len(c.bases)+len(c.architectures) == 0 {
		return nil
	}
	var bases []mapping
	for _, base := range slices.Concat(charmhub.DefaultBases, c.bases) {
		system, version, _ := strings.Cut(base, "@")
		bases = append(bases, mapping{"name": system, "channel": version, "architectures": slices.Concat(charmhub.DefaultArchitectures, c.architectures)})
	}
	return mapping{"bases": bases}
}
