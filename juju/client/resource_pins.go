package client

import (
	"context"

	"github.com/juju/juju/rpc/params"
)

// ResourcePins says which of an application's resources from Charmhub somebody chose a revision for. Juju does not record it.
type ResourcePins struct {
	// Pinned gives the revisions that the application's channel cannot have led to.
	Pinned map[string]int
	// Unclear names the resources that are behind the channel, as the charm is. They may have come with that charm.
	Unclear []string
}

// ResourcePins compares an application's resources with its channel's. Charmhub lists resources only for what a channel holds now.
func (m *Model) ResourcePins(ctx context.Context, app *Application, resources map[string]Resource) (ResourcePins, error) {
	pins := ResourcePins{Pinned: map[string]int{}}
	latest, err := m.Resolve(ctx, CharmSpec{Name: app.Charm.Name, Channel: app.Charm.Channel, Base: app.Charm.Base, Arch: app.Arch})
	if err != nil {
		return pins, err
	}
	args := params.CharmURLAndOrigins{Entities: []params.CharmURLAndOrigin{{CharmURL: latest.url, Origin: latest.origin}}}
	reply, err := read[params.CharmResourcesResults](ctx, m.session, "Charms", "ListCharmResources", args)
	if err != nil {
		return pins, err
	}
	for _, listed := range reply.Results {
		for _, released := range listed {
			switch live, exists := resources[released.Name]; {
			case released.Error != nil:
				return pins, released.Error
			case !exists, live.Uploaded, live.Revision == released.Revision:
			case app.Charm.Revision == latest.Revision,
				app.Charm.Revision < latest.Revision && live.Revision > released.Revision:
				pins.Pinned[released.Name] = live.Revision
			default:
				pins.Unclear = append(pins.Unclear, released.Name)
			}
		}
	}
	return pins, nil
}
