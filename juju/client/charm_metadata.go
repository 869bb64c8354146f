package client

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/juju/charm/v12"
	"github.com/juju/charm/v12/resource"
	"github.com/juju/juju/api/base"
	commoncharms "github.com/juju/juju/api/common/charms"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// Charm is what one revision of a charm declares.
type Charm struct {
	Name string
	// Options gives the type of each config option.
	Options map[string]string
	// Bases is empty when the source did not say.
	Bases []string

	meta *charm.Meta
	// lacksManifest is true for a local archive that has no manifest, or one without bases.
	lacksManifest bool
}

func newCharm(meta *charm.Meta, config *charm.Config, manifest *charm.Manifest) *Charm {
	c := &Charm{Name: meta.Name, Options: map[string]string{}, meta: meta}
	if config != nil {
		for name, option := range config.Options {
			c.Options[name] = option.Type
		}
	}
	if manifest != nil {
		for _, b := range manifest.Bases {
			c.Bases = append(c.Bases, b.Name+"@"+b.Channel.Track)
		}
	}
	return c
}

// Subordinate reports whether the charm's units live beside another application's.
func (c *Charm) Subordinate() bool { return c.meta.Subordinate }

// Scalable is false for charms whose unit count Juju decides: subordinates, daemons and operators.
func (c *Charm) Scalable() bool {
	deployment := c.meta.Deployment
	daemon := deployment != nil && deployment.DeploymentType == charm.DeploymentDaemon
	operator := deployment != nil && deployment.DeploymentMode == charm.ModeOperator
	return !c.meta.Subordinate && !daemon && !operator
}

// isSidecar reports whether Juju writes the charm's pod spec on Kubernetes. Charms of the older kind declare a series.
func (c *Charm) isSidecar() bool { return len(c.meta.Series) == 0 }

// Stores lists the names of the charm's stores.
func (c *Charm) Stores() []string { return slices.Sorted(maps.Keys(c.meta.Storage)) }

// SameStorage reports whether both charms declare the same stores in the same way.
func (c *Charm) SameStorage(other *Charm) bool {
	return maps.EqualFunc(c.meta.Storage, other.meta.Storage, func(a, b charm.Storage) bool {
		return a.Type == b.Type && a.Location == b.Location && a.MinimumSize == b.MinimumSize &&
			a.CountMin == b.CountMin && a.CountMax == b.CountMax
	})
}

// Resources lists the names of the charm's resources.
func (c *Charm) Resources() []string { return slices.Sorted(maps.Keys(c.meta.Resources)) }

// IsImage reports whether a resource is a container image rather than a file.
func (c *Charm) IsImage(name string) bool {
	return c.meta.Resources[name].Type == resource.TypeContainerImage
}

// Endpoints lists what an integration can name.
func (c *Charm) Endpoints() []string {
	return append(slices.Sorted(maps.Keys(c.meta.CombinedRelations())), "juju-info")
}

// Bindable lists what can be bound to a space or exposed.
func (c *Charm) Bindable() []string {
	return slices.AppendSeq(slices.Sorted(maps.Keys(c.meta.CombinedRelations())), maps.Keys(c.meta.ExtraBindings))
}

// RunsOn reports whether the charm supports a base, as far as is known.
func (c *Charm) RunsOn(base string) bool { return len(c.Bases) == 0 || hasBase(c.Bases, base) }

// charmInModel reads a charm that the model holds.
func (m *Model) charmInModel(ctx context.Context, url string) (*Charm, error) {
	return m.client.charms.metadata.get(ctx, "charm "+url+" in model "+m.UUID, func() (found *Charm, err error) {
		err = m.session.Read(ctx, func(conn *transport.Conn) error {
			info, err := commoncharms.NewCharmInfoClient(base.NewFacadeCaller(conn, "Charms")).CharmInfo(url)
			if err == nil {
				found = newCharm(info.Meta, info.Config, info.Manifest)
			}
			return err
		})
		return found, err
	})
}

// ErrNoMetadata says that neither Charmhub nor the model could describe a charm.
var ErrNoMetadata = errors.New("the charm's metadata could not be read")

// Describe returns what a release declares, from the model's own Charmhub or
// else from the model, and changes nothing.
func (m *Model) Describe(ctx context.Context, release Release) (*Charm, error) {
	hub, err := m.setting(ctx, "charmhub-url")
	if err != nil {
		return nil, err
	}
	key := fmt.Sprintf("charm %s revision %d at %s", release.Name, release.Revision, hub)
	found, hubErr := m.client.charms.metadata.get(ctx, key, func() (*Charm, error) {
		metadata, err := m.client.charms.stores.Read(ctx, hub, release.Name, release.Revision)
		if err != nil {
			return nil, err
		}
		found := newCharm(metadata.Meta, metadata.Config, nil)
		found.Bases = metadata.Bases
		return found, nil
	})
	if hubErr == nil {
		return found, nil
	}
	if found, err = m.charmInModel(ctx, release.url); err != nil {
		return nil, fmt.Errorf("%w: Charmhub: %v; the model: %v", ErrNoMetadata, hubErr, err)
	}
	return found, nil
}

// withSecretURIs writes as a URI each bare ID in an option of type secret. Only DeployFromRepository takes the ID.
func (c *Charm) withSecretURIs(config map[string]string) map[string]string {
	config = maps.Clone(config)
	for key, value := range config {
		if c.Options[key] == "secret" && canon.IsBareSecretID(value) {
			config[key] = canon.SecretURI(value)
		}
	}
	return config
}

// WithSecretURIs returns options as Configure must send them. It makes no call unless a value looks like a secret's ID.
func (m *Model) WithSecretURIs(ctx context.Context, application string, config map[string]string) (map[string]string, error) {
	if !slices.ContainsFunc(slices.Collect(maps.Values(config)), canon.IsBareSecretID) {
		return config, nil
	}
	reply, err := m.settingsOf(ctx, application)
	declared := Charm{Options: map[string]string{}}
	for key, option := range reply.CharmConfig {
		declared.Options[key] = option.Type
	}
	return declared.withSecretURIs(config), err
}
