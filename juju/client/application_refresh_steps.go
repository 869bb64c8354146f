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
	if err := m.CheckRefreshSupport(ctx, old, r.declared); err != nil {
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
	err = m.writeCharm(ctx, application, func(conn *transport.Conn) error { return conn.Call("Application", "SetCharm", args, nil) })
	if err != nil {
		return err
	}
	if err := m.Configure(ctx, application, options, nil); err != nil {
		return fmt.Errorf("setting the options %v after the refresh: %w", slices.Sorted(maps.Keys(options)), err)
	}
	return nil
}

// CheckRefreshSupport returns an error if the next charm differs from the current one in a way that this controller cannot
// refresh to.
func (m *Model) CheckRefreshSupport(ctx context.Context, current, next *Charm) error {
	for _, name := range current.Stores() {
		old := current.meta.Storage[name]
		if store, kept := next.meta.Storage[name]; !kept || store.MinimumSize > old.MinimumSize || store.CountMin > old.CountMin {
			cause := fmt.Sprintf("the new revision drops storage %q or raises its minimum size or count", name)
			if err := m.requireOr(ctx, transport.RefreshTightensStore, cause); err != nil {
				return err
			}
		}
	}
	for _, name := range next.Resources() {
		if !slices.Contains(current.Resources(), name) {
			return m.requireOr(ctx, transport.RefreshAddsResources, fmt.Sprintf("the new revision adds resource %q", name))
		}
	}
	return nil
}
