package client

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// refreshSteps is a refresh on a controller that lacks RefreshInOneCall. There SetCharm ignores options and resources,
// and resets every option of type float.
type refreshSteps struct {
	Refresh
	args     params.ApplicationSetCharm
	from, to Release
	declared *Charm
	stale    []string // the resources that change
}

// refreshInSteps changes the charm first: a resource changes as soon as it is staged, and the charm may yet be refused.
func (m *Model) refreshInSteps(ctx context.Context, r refreshSteps) error {
	if r.Charm != nil {
		if err := m.setCharmAndOptions(ctx, r); err != nil {
			return err
		}
	}
	_, err := m.stageResources(ctx, r.args.ApplicationName, r.to, r.declared, r.stale, r.Resources)
	return err
}

func (m *Model) setCharmAndOptions(ctx context.Context, r refreshSteps) error {
	application := r.args.ApplicationName
	old, err := m.charmInModel(ctx, r.from.url)
	if err != nil {
		return err
	}
	if err := m.CheckResourcesAdded(ctx, old, r.declared); err != nil {
		return err
	}
	before, err := m.settingsOf(ctx, application)
	if err != nil {
		return err
	}
	options := map[string]string{}
	for key, reply := range before.CharmConfig {
		option := reply.option()
		isSet := option.Chosen || slices.Contains(r.Managed, key)
		if isSet && r.declared.Options[key] == "float" && canon.CheckOption("float", option.Value) == nil {
			options[key] = option.Value
		}
	}
	maps.Copy(options, r.args.ConfigSettings)

	args := struct {
		params.ApplicationSetCharm
		StorageDirectives map[string]params.StorageConstraints `json:"storage-directives,omitempty"`
	}{r.args, r.args.StorageConstraints}
	args.ForceBase = !canon.BaseEqual(r.from.Base, r.to.Base) // the charm is known to run on the new base
	// Juju refuses a charm that would break a relation, and another resource of this run may be removing that relation.
	window := newRetryWindow()
	err = writeWhenUnused(ctx, m.session, window, func(conn *transport.Conn) error {
		err := conn.Call("Application", "SetCharm", args, nil)
		if m.isRemovingRelation(func(relation Relation) bool { return relation.involves(application) }) {
			window.extend()
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := m.Configure(ctx, application, options, nil); err != nil {
		return fmt.Errorf("setting the options %v after the refresh: %w", slices.Sorted(maps.Keys(options)), err)
	}
	return nil
}

// CheckResourcesAdded returns an error if the next charm declares a resource that the controller could never give it.
func (m *Model) CheckResourcesAdded(ctx context.Context, current, next *Charm) error {
	for _, name := range next.Resources() {
		if !slices.Contains(current.Resources(), name) {
			return m.requireOr(ctx, transport.RefreshAddsResources, fmt.Sprintf("the new revision adds %q", name))
		}
	}
	return nil
}
