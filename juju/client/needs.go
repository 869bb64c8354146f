package client

import (
	"context"
	"maps"
	"slices"

	"github.com/juju/juju/core/constraints"
	"github.com/juju/juju/core/instance"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// The provider reads values with the parsers of Juju 3.6, which take some that other versions lack. The functions of this file
// name the capabilities that a value needs. They leave a value that does not parse to its validation.

// ConstraintsNeed lists what a controller needs in order to follow these constraints.
func ConstraintsNeed(text string) (needs []transport.Capability) {
	parsed, _ := constraints.Parse(text)
	if parsed.HasImageID() {
		needs = append(needs, transport.ImageConstraint)
	}
	if parsed.Container != nil && *parsed.Container == instance.KVM {
		needs = append(needs, transport.KVMContainers)
	}
	return needs
}

// PlacementNeeds lists what a controller needs in order to follow these directives, which are separated by commas.
func PlacementNeeds(text string) []transport.Capability {
	directives, _ := canon.Placement(text)
	for _, directive := range directives {
		if kind, _, _ := containerDirective(directive); kind == string(instance.KVM) {
			return []transport.Capability{transport.KVMContainers}
		}
	}
	return nil
}

// Needs lists what a controller needs in order to take the charm.
func (c *Charm) Needs() (needs []transport.Capability) {
	if slices.Contains(slices.Collect(maps.Values(c.Options)), "secret") {
		needs = append(needs, transport.SecretOptions)
	}
	if c.lacksManifest {
		needs = append(needs, transport.CharmsWithoutBases)
	}
	return needs
}

// ExposeNeeds lists what a controller needs in order to expose these endpoints of the charm.
func (c *Charm) ExposeNeeds(endpoints []string) []transport.Capability {
	for _, endpoint := range endpoints {
		if _, extra := c.meta.ExtraBindings[endpoint]; extra {
			return []transport.Capability{transport.ExposeExtraBindings}
		}
	}
	return nil
}

// constraintsArg parses constraints for a request. A controller would drop a constraint that it does not know, without a word.
func (m *Model) constraintsArg(ctx context.Context, text string) (constraints.Value, error) {
	for _, needed := range ConstraintsNeed(text) {
		if err := m.Require(ctx, needed); err != nil {
			return constraints.Value{}, err
		}
	}
	return constraints.Parse(text)
}
