package client

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/juju/charm/v12"
	"github.com/juju/juju/charmhub"
	hubtypes "github.com/juju/juju/charmhub/transport"
	"github.com/juju/loggo"

	"terraform-provider-juju/juju/client/transport"
)

// StoreQuery picks a charm in a store: by Revision if that is set, and otherwise
// by Channel, Base and Arch. The store's own defaults fill what is empty.
type StoreQuery struct {
	// URL is the store's API. The default is the public Charmhub.
	URL, Name           string
	Channel, Base, Arch string
	Revision            *int
}

// StoreCharm is one revision of a charm as a store describes it.
type StoreCharm struct {
	Revision      int
	Channel, Base string
	// Resources gives the revision of each resource.
	Resources map[string]int
	// Provides and Requires give the interface of each endpoint.
	Provides, Requires map[string]string
}

// LookUpCharm asks a store about a charm. It needs no controller.
func LookUpCharm(ctx context.Context, query StoreQuery) (StoreCharm, error) {
	reply, err := query.ask(ctx)
	if err == nil && reply.Error != nil && query.Base == "" && len(reply.Error.Extra.DefaultBases) > 0 {
		// A question without a base is answered with the bases to choose from.
		query.Base = storeBase(reply.Error.Extra.DefaultBases[0])
		reply, err = query.ask(ctx)
	}
	if err != nil {
		return StoreCharm{}, err
	}
	if reply.Error != nil {
		return StoreCharm{}, storeRefusal(reply.Error)
	}
	meta, err := charm.ReadMeta(strings.NewReader(reply.Entity.MetadataYAML))
	if err != nil {
		return StoreCharm{}, fmt.Errorf("reading the charm's metadata: %w", err)
	}
	found := StoreCharm{
		Revision: reply.Entity.Revision, Channel: reply.EffectiveChannel, Base: query.Base,
		Resources: map[string]int{}, Provides: interfacesOf(meta.Provides), Requires: interfacesOf(meta.Requires),
	}
	if found.Base == "" && len(reply.Entity.Bases) > 0 {
		found.Base = storeBase(reply.Entity.Bases[0])
	}
	for _, resource := range reply.Entity.Resources {
		found.Resources[resource.Name] = resource.Revision
	}
	return found, nil
}

func (q StoreQuery) ask(ctx context.Context) (hubtypes.RefreshResponse, error) {
	var request charmhub.RefreshConfig
	var err error
	if q.Revision != nil {
		request, err = charmhub.InstallOneFromRevision(CharmName(q.Name), *q.Revision)
	} else {
		base := baseArg(q.Base)
		request, err = charmhub.InstallOneFromChannel(CharmName(q.Name), cmp.Or(q.Channel, "stable"),
			charmhub.RefreshBase{Architecture: cmp.Or(q.Arch, "amd64"), Name: base.Name, Channel: base.Channel})
	}
	if err != nil {
		return hubtypes.RefreshResponse{}, err
	}
	return refreshOne(ctx, strings.TrimSuffix(q.URL, "/"), request)
}

// refreshOne puts one question to a store. The answer may hold an error of its own.
func refreshOne(ctx context.Context, hub string, request charmhub.RefreshConfig) (hubtypes.RefreshResponse, error) {
	silent := loggo.NewContext(loggo.CRITICAL).GetLogger("charmhub")
	web := transport.HTTPClient()
	defer web.CloseIdleConnections()
	store, err := charmhub.NewClient(charmhub.Config{URL: hub, Logger: silent, HTTPClient: web})
	if err != nil {
		return hubtypes.RefreshResponse{}, err
	}
	replies, err := store.Refresh(ctx, request)
	if err != nil {
		return hubtypes.RefreshResponse{}, err
	}
	if len(replies) != 1 {
		return hubtypes.RefreshResponse{}, fmt.Errorf("%d answers to one question", len(replies))
	}
	return replies[0], nil
}

func storeBase(base hubtypes.Base) string { return base.Name + "@" + base.Channel }

func storeRefusal(refusal *hubtypes.APIError) error {
	var channels []string
	seen := map[string]bool{}
	for _, release := range refusal.Extra.Releases {
		if choice := release.Channel + " on " + storeBase(release.Base); !seen[choice] {
			seen[choice], channels = true, append(channels, choice)
		}
	}
	message := strings.TrimSuffix(refusal.Message, ".")
	if len(channels) == 0 {
		return fmt.Errorf("the store says: %s", message)
	}
	return fmt.Errorf("the store says: %s. Its releases include %s", message, strings.Join(channels[:min(len(channels), 12)], ", "))
}

func interfacesOf(endpoints map[string]charm.Relation) map[string]string {
	interfaces := make(map[string]string, len(endpoints))
	for name, endpoint := range endpoints {
		interfaces[name] = endpoint.Interface
	}
	return interfaces
}
