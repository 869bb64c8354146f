package client

import (
	"context"
	"fmt"
	"slices"

	"github.com/juju/charm/v12"
	"github.com/juju/juju/core/assumes"
	"github.com/juju/version/v2"

	"terraform-provider-juju/juju/canon"
)

// HasContainers reports whether the charm's workload runs in a pod.
func (c *Charm) HasContainers() bool {
	return len(c.meta.Containers) > 0 || slices.Contains(c.meta.Series, "kubernetes")
}

// AgentVersion returns the version of Juju that the model runs.
func (m *Model) AgentVersion(ctx context.Context) (string, error) {
	return m.setting(ctx, AgentVersionKey)
}

// CheckModel returns an error if Juju refuses the charm in a model of that kind and agent version. The version may be "".
func (c *Charm) CheckModel(kubernetes bool, agentVersion string) error {
	juju := assumes.Feature{Name: "juju"}
	if number, err := version.Parse(agentVersion); err == nil {
		juju.Version = &number
	}
	var features assumes.FeatureSet
	features.Add(juju)
	kind := "machine"
	if kubernetes {
		kind = "Kubernetes"
		features.Add(assumes.Feature{Name: "k8s-api"})
	}
	if c.meta.Assumes != nil {
		if err := features.Satisfies(c.meta.Assumes); err != nil {
			return fmt.Errorf("charm %q cannot be deployed in this %s model, which lacks what the charm lists under `assumes`: %v",
				c.Name, kind, err)
		}
	}
	for _, name := range c.Stores() {
		if kubernetes && c.meta.Storage[name].Type == charm.StorageBlock {
			return fmt.Errorf("charm %q is for machines: a Kubernetes model has no block storage, which the "+
				"charm's storage %q needs", c.Name, name)
		}
	}
	return nil
}

// CheckDirective returns an error if Juju refuses the count or the size of a directive for one of the charm's stores.
func (c *Charm) CheckDirective(name string, directive canon.StorageDirective) error {
	switch store := c.meta.Storage[name]; {
	case directive.Count > 0 && directive.Count < uint64(store.CountMin):
		return fmt.Errorf("the charm's storage %q needs a count of at least %d", name, store.CountMin)
	case store.CountMax >= 0 && directive.Count > uint64(store.CountMax):
		return fmt.Errorf("the charm's storage %q allows a count of at most %d", name, store.CountMax)
	case directive.SizeMiB > 0 && directive.SizeMiB < store.MinimumSize:
		return fmt.Errorf("the charm's storage %q needs a size of at least %s", name, canon.Size(store.MinimumSize))
	}
	return nil
}

// CheckStoresKept returns an error if Juju refuses a refresh on machines because of what the next revision does to a store.
func (c *Charm) CheckStoresKept(next *Charm) error {
	for _, name := range c.Stores() {
		old := c.meta.Storage[name]
		store, kept := next.meta.Storage[name]
		switch {
		case !kept && old.CountMin > 0:
			return fmt.Errorf("the new revision drops the required storage %q, so Juju cannot refresh to it", name)
		case !kept:
		case store.Type != old.Type, store.Location != old.Location, store.ReadOnly != old.ReadOnly, store.Shared != old.Shared,
			store.CountMax != -1 && (old.CountMax == -1 || store.CountMax < old.CountMax),
			old.Location != "" && old.CountMax == 1 && store.CountMax != 1:
			return fmt.Errorf("the new revision changes the type, location, count or sharing of storage %q, or whether it is "+
				"read-only, so Juju cannot refresh to it", name)
		}
	}
	return nil
}

// BrokenRelation is a relation for whose sake Juju refuses a refresh.
type BrokenRelation struct {
	Relation
	// Cause says what the new revision does, such as `drops endpoint "db"`.
	Cause string
}

// RelationsBrokenBy lists the relations of an application that another revision of its charm could not keep.
func (s *Status) RelationsBrokenBy(application string, next *Charm) (broken []BrokenRelation) {
	for _, raw := range s.full.Relations {
		relation, ok := relationOf(raw.Endpoints)
		for _, end := range raw.Endpoints {
			used := charm.Relation{Name: end.Name, Role: charm.RelationRole(end.Role), Interface: raw.Interface}
			if !ok || end.ApplicationName != application || used.IsImplicit() {
				continue
			}
			var cause string
			switch declared, kept := next.meta.CombinedRelations()[end.Name]; {
			case !kept:
				cause = fmt.Sprintf("drops endpoint %q", end.Name)
			case declared.Interface != used.Interface:
				cause = fmt.Sprintf("changes the interface of endpoint %q from %q to %q",
					end.Name, used.Interface, declared.Interface)
			case declared.Role != used.Role, declared.Scope == charm.ScopeContainer && raw.Scope == string(charm.ScopeGlobal):
				cause = fmt.Sprintf("changes the role or the scope of endpoint %q", end.Name)
			default:
				continue
			}
			broken = append(broken, BrokenRelation{relation, cause})
		}
	}
	return broken
}
