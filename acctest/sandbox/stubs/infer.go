package stubs

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	jujucharm "github.com/juju/charm/v12"

	"terraform-provider-juju/acctest/sandbox/charmhub"
	"terraform-provider-juju/juju/canon"
)

// inference is what the plans say about their charms.
type inference struct {
	store  *charmhub.Store
	charms map[string]*charm
	// applications has the charms by the name of the application. Models may have applications of the same name.
	applications map[string][]*charm
	endpoints    endpoints
	warnings     []string
}

func infer(planned resources, realCharms, subordinates []string) (*inference, error) {
	applications := planned["juju_application"]
	if len(applications)+len(planned["data.juju_charm"]) == 0 {
		return nil, errors.New("the plan has no juju_application")
	}
	for _, r := range applications {
		if path := charmOf(r).Path; path != "" {
			if _, err := os.Stat(path); err == nil {
				realCharms = append(realCharms, path)
			}
		}
	}
	store, err := charmhub.New(realCharms...)
	if err != nil {
		return nil, err
	}
	in := &inference{store: store, charms: map[string]*charm{}, applications: map[string][]*charm{}, endpoints: endpoints{}}
	for _, r := range planned["data.juju_charm"] {
		err = cmp.Or(err, in.addLookUp(r))
	}
	for _, r := range applications {
		err = cmp.Or(err, in.addApplication(r))
	}
	if err != nil {
		return nil, err
	}
	for _, name := range subordinates {
		if in.charms[name] == nil {
			return nil, fmt.Errorf("-subordinate names %q, but the plan uses no such charm", name)
		}
		in.charms[name].subordinate = true
	}
	for _, c := range in.charms {
		for _, r := range planned["juju_model"] {
			c.addPlatform(canon.DefaultBase(text(r.Config["default-base"]), text(r.Config["default-series"])), r.Constraints)
		}
	}
	for _, r := range planned["juju_action"] {
		for _, c := range in.applications[r.ApplicationName] {
			c.addAction(r)
		}
	}
	in.addIntegrations(planned["juju_integration"], planned["juju_offer"])
	return in, nil
}

func (in *inference) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(in.warnings, warning) {
		in.warnings = append(in.warnings, warning)
	}
}

func charmOf(application *resource) charmBlock {
	var blocks []charmBlock
	_ = json.Unmarshal(application.Charm, &blocks) // without one, the charm has no name
	return cmp.Or(append(blocks, application.LocalCharm...)...)
}

// charm returns the charm that a resource names, or nil if the name is not known yet.
func (in *inference) charm(r *resource, name string) (c *charm, err error) {
	name = strings.TrimPrefix(name, "ch:")
	switch {
	case name == "":
		in.warn("%s gets no stand-in, since the name of its charm is not known until apply.", r.address)
		return nil, nil
	case !jujucharm.IsValidName(name):
		return nil, fmt.Errorf("%s: %q is not the name of a charm", r.address, name)
	case in.charms[name] != nil:
		return in.charms[name], nil
	}
	c = newCharm(name)
	if c.real, err = in.store.Metadata(name); err != nil {
		return nil, err
	}
	if c.real != nil {
		c.subordinate = c.real.Subordinate
		for _, relation := range c.real.CombinedRelations() {
			if relation.Role != jujucharm.RolePeer {
				in.endpoints.declare(endpoint{name, relation.Name}, relation.Role == jujucharm.RoleProvider, relation.Interface)
			}
		}
	}
	in.charms[name] = c
	return c, nil
}

// addLookUp takes what a data.juju_charm has read from a store, which is the truth about that charm.
func (in *inference) addLookUp(r *resource) error {
	var name string
	_ = json.Unmarshal(r.Charm, &name) // it is unknown otherwise
	c, err := in.charm(r, name)
	if c == nil {
		return err
	}
	for provides, declared := range map[bool]map[string]string{true: r.Provides, false: r.Requires} {
		for name, interfaceName := range declared {
			in.endpoints.declare(endpoint{c.name, name}, provides, interfaceName)
			c.subordinate = c.subordinate || !provides && interfaceName == jujuInfo
		}
	}
	c.fromStore = true
	c.addResources(r.Resources)
	return nil
}

func (in *inference) addApplication(r *resource) error {
	block := charmOf(r)
	c, err := in.charm(r, block.Name)
	if c == nil {
		return err
	}
	if name := cmp.Or(r.Name, c.name); !slices.Contains(in.applications[name], c) {
		in.applications[name] = append(in.applications[name], c)
	}
	if r.unknown.Config == true {
		in.warn("The config of %s is not known until apply. Add its options to the stand-in for %s.", r.address, c.name)
	}
	c.addApplication(r, block)
	return nil
}

func text(value *string) string {
	if value == nil {
		return ""
	}
	return *value
}
