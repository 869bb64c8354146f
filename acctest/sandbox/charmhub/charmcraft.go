package charmhub

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	// Charmcraft and Juju both read YAML 1.1, in which "yes" is a boolean, and so does this version of the package.
	"gopkg.in/yaml.v2"
)

// metadataKeys are the keys of charmcraft.yaml that reach Juju in metadata.yaml.
var metadataKeys = []string{
	"name", "summary", "description", "assumes", "charm-user", "containers", "devices", "extra-bindings", "peers", "provides",
	"requires", "resources", "storage", "subordinate", "terms",
}

// project is the part of charmcraft.yaml that needs more than copying.
type project struct {
	Type       string              `yaml:"type"`
	Extensions []string            `yaml:"extensions"`
	Base       string              `yaml:"base"`
	Platforms  map[string]platform `yaml:"platforms"`
	Bases      []projectBase       `yaml:"bases"`
}

// projectBase is an entry of bases, in its short form or its long one.
type projectBase struct {
	Short   manifestBase   `yaml:",inline"`
	BuildOn []manifestBase `yaml:"build-on"`
	RunOn   []manifestBase `yaml:"run-on"`
}

type platform struct {
	BuildFor oneOrMore `yaml:"build-for"`
}

type oneOrMore []string

func (o *oneOrMore) UnmarshalYAML(unmarshal func(any) error) error {
	var one string
	if unmarshal(&one) == nil {
		*o = oneOrMore{one}
		return nil
	}
	return unmarshal((*[]string)(o))
}

// expandProject puts, in place of charmcraft.yaml, the files that "charmcraft pack" would make of it.
func expandProject(files map[string]file) error {
	var p project
	var sections, meta map[string]any
	if err := cmp.Or(yaml.Unmarshal(files[charmcraftFile].data, &sections), yaml.Unmarshal(files[charmcraftFile].data, &p)); err != nil {
		return fmt.Errorf("%s: %w", charmcraftFile, err)
	}
	if err := yaml.Unmarshal(files[metadataFile].data, &meta); err != nil {
		return fmt.Errorf("%s: %w", metadataFile, err)
	}
	bases, err := p.runsOn()
	if err := cmp.Or(p.check(), err); err != nil {
		return fmt.Errorf("%s: %w", charmcraftFile, err)
	}
	merged := map[string]any{}
	for _, key := range metadataKeys {
		merged[key] = sections[key]
	}
	maps.Copy(merged, meta)
	maps.DeleteFunc(merged, func(_ string, value any) bool { return value == nil })
	if merged["name"] == nil {
		return fmt.Errorf("neither %s nor a %s beside it has a name", charmcraftFile, metadataFile)
	}
	documents := map[string]any{metadataFile: merged, manifestFile: manifest{bases}}
	for _, name := range []string{configFile, actionsFile} {
		key := strings.TrimSuffix(name, ".yaml")
		if sections[key] == nil {
			continue
		}
		if _, ok := files[name]; ok {
			return fmt.Errorf("%s has %q, and %s exists too; Charmcraft takes only one of them", charmcraftFile, key, name)
		}
		documents[name] = sections[key]
	}
	delete(files, charmcraftFile)
	for name, document := range documents {
		data, err := yaml.Marshal(document)
		if err != nil {
			return err
		}
		files[name] = file{data, 0o644}
	}
	return nil
}

func (p project) check() error {
	if p.Type != "" && p.Type != "charm" {
		return fmt.Errorf(`its type is %q, not "charm"`, p.Type)
	}
	if len(p.Extensions) > 0 {
		return fmt.Errorf("only Charmcraft knows what the extension %s adds; use the packed charm, or a folder whose %s is "+
			`the output of "charmcraft expand-extensions"`, p.Extensions[0], charmcraftFile)
	}
	return nil
}

// runsOn lists the bases and architectures that the charm is built for.
func (p project) runsOn() (bases []manifestBase, err error) {
	for _, entry := range p.Bases {
		switch {
		case len(entry.RunOn) > 0:
			bases = append(bases, entry.RunOn...)
		case len(entry.BuildOn) > 0:
			bases = append(bases, entry.BuildOn...)
		default:
			bases = append(bases, entry.Short)
		}
	}
	if p.Base != "" && len(p.Platforms) == 0 {
		p.Platforms = map[string]platform{"all": {}}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Platforms)) {
		targets := p.Platforms[name].BuildFor
		if len(targets) == 0 {
			targets = oneOrMore{name}
		}
		for _, target := range targets {
			base, err := parseTarget(target, p.Base)
			if err != nil {
				return nil, fmt.Errorf("platform %q: %w", name, err)
			}
			bases = append(bases, base)
		}
	}
	return bases, nil
}

// parseTarget reads "amd64", which is on the project's base, or "ubuntu@24.04:amd64".
func parseTarget(target, base string) (manifestBase, error) {
	if own, architecture, ok := strings.Cut(target, ":"); ok {
		base, target = own, architecture
	}
	if base == "" {
		return manifestBase{}, errors.New(`it has no base; set "base", or write it as in "ubuntu@24.04:amd64"`)
	}
	system, version, ok := strings.Cut(base, "@")
	if !ok {
		return manifestBase{}, fmt.Errorf(`%q is not a base, such as "ubuntu@24.04"`, base)
	}
	return manifestBase{system, version, []string{target}}, nil
}
