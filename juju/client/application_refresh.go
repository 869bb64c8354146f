package client

import (
	"context"
	"slices"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/transport"
)

// Refresh says how an application's charm and resources change.
type Refresh struct {
	// Charm is nil if only resources change.
	Charm *CharmSpec
	// Resources holds every resource that the configuration pins. Changed names those that were added, edited or dropped.
	Resources ResourceSpec
	Changed   []string
	// Config and Stores go along with a new charm, which may be the first to declare them.
	Config map[string]string
	Stores Stores
	// Managed names every option that the configuration sets.
	Managed []string
}

// Refresh moves an application to another charm or other resources, and returns the charm that it then has.
//
// Where Juju can, a new base is recorded with the charm rather than through UpdateApplicationBase,
// which would also rewrite the bases of subordinates that other resources manage.
func (m *Model) Refresh(ctx context.Context, application string, refresh Refresh) (Release, error) {
	current, err := m.releaseOf(ctx, application)
	if err != nil {
		return Release{}, err
	}
	if refresh.Charm == nil {
		return m.setCharm(ctx, application, current, current, refresh)
	}
	spec := *refresh.Charm
	if err := current.CheckRefreshTo(spec); err != nil {
		return Release{}, err
	}
	base, err := m.baseChangeFor(ctx, application, current, spec)
	if err != nil {
		return Release{}, err
	}
	spec.Arch, spec.Base = current.origin.Architecture, base.ofCharm
	var release Release
	err = whileCharmIsDeleted(ctx, func() (mayRepeat bool, err error) {
		if release, err = m.addCharm(ctx, spec); err == nil {
			release, err = m.setCharm(ctx, application, current, release, refresh)
		}
		return true, err
	})
	if err != nil {
		return Release{}, err
	}
	release.Base = base.wanted
	return release, m.finishBaseChange(ctx, application, base)
}

// setCharm gives an application a charm that the model holds, which may be its current one, and the resources that go with it.
func (m *Model) setCharm(ctx context.Context, application string, current, release Release, refresh Refresh) (Release, error) {
	declared, err := m.charmInModel(ctx, release.url)
	if err != nil {
		return Release{}, err
	}
	live, err := m.fetchResources(ctx, application)
	if err != nil {
		return Release{}, err
	}
	newCharm := release.url != current.url
	stale := refresh.staleResources(declared, live[application], release.origin.Source != "local" && refresh.Charm != nil)
	args := params.ApplicationSetCharm{
		ApplicationName: application,
		Generation:      masterBranch,
		CharmURL:        release.url,
		CharmOrigin:     &release.origin,
		Channel:         release.origin.Risk,
	}
	if newCharm {
		args.ConfigSettings = declared.withSecretURIs(refresh.Config)
		if args.StorageConstraints, err = m.newStoreArgs(ctx, current, refresh.Stores); err != nil {
			return Release{}, err
		}
		for store := range args.StorageConstraints {
			m.directed.Store([2]string{application, store}, true)
		}
	}
	if inOneCall, err := m.Can(ctx, transport.RefreshInOneCall); err != nil {
		return Release{}, err
	} else if !inOneCall {
		steps := refreshSteps{Refresh: refresh, args: args, from: current, to: release, declared: declared, stale: stale}
		return release, m.refreshInSteps(ctx, steps)
	}
	stage := func() (err error) {
		args.ResourceIDs, err = m.stageResources(ctx, application, release, declared, stale, refresh.Resources)
		return err
	}
	if err := stage(); err != nil {
		return Release{}, err
	}
	return release, m.writeCharm(ctx, application, func(conn *transport.Conn) error {
		if conn.Repeated() { // a pending ID serves only once
			if err := stage(); err != nil {
				return err
			}
		}
		return conn.Call("Application", "SetCharm", args, nil)
	})
}

// writeCharm repeats a change of charm that would break a relation, since another resource of this run may be removing that.
func (m *Model) writeCharm(ctx context.Context, application string, change func(*transport.Conn) error) error {
	window := newRetryWindow()
	return writeWhenUnused(ctx, m.session, window, func(conn *transport.Conn) error {
		err := change(conn)
		if m.isRemovingRelation(func(r Relation) bool { return r.involves(application) }) {
			window.extend()
		}
		return err
	})
}

// staleResources lists the resources that the refresh has to stage. If follow is true, those that are neither pinned
// nor uploaded move to the revisions that go with the new charm.
func (r Refresh) staleResources(declared *Charm, live map[string]Resource, follow bool) []string {
	var stale []string
	for _, name := range declared.Resources() {
		have, exists := live[name]
		_, pinned := r.Resources.Sources[name]
		changed := slices.Contains(r.Changed, name)
		outdated := changed || (follow && !have.Uploaded)
		if pinned {
			outdated = changed && !r.Resources.Holds(name, have)
		}
		if !exists || outdated {
			stale = append(stale, name)
		}
	}
	for name := range r.Resources.Sources {
		if !slices.Contains(declared.Resources(), name) && !slices.Contains(r.Resources.Imported, name) {
			stale = append(stale, name) // staging reports it
		}
	}
	return stale
}

// newStoreArgs gives the directives of stores that the current charm lacks.
func (m *Model) newStoreArgs(ctx context.Context, current Release, stores Stores) (map[string]params.StorageConstraints, error) {
	if len(stores) == 0 {
		return nil, nil
	}
	old, err := m.charmInModel(ctx, current.url)
	if err != nil {
		return nil, err
	}
	added := Stores{}
	for name, directive := range stores {
		if !slices.Contains(old.Stores(), name) {
			directive.Count = max(directive.Count, 1)
			added[name] = directive
		}
	}
	return added.updateArgs(), nil
}
