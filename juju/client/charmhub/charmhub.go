// Package charmhub asks Charmhub, or another store with the same API, about charms. It needs no controller.
package charmhub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/juju/charm/v12"
	hubclient "github.com/juju/juju/charmhub"
	hubtypes "github.com/juju/juju/charmhub/transport"
	"github.com/juju/loggo"

	"terraform-provider-juju/juju/client/transport"
)

// Query picks a charm in a store: by Revision if that is set, and otherwise
// by Channel, Base and Arch. The store's own defaults fill what is empty.
type Query struct {
	// URL is the store's API. The default is the public Charmhub.
	URL, Name           string
	Channel, Base, Arch string
	Revision            *int
}

// Charm is one revision of a charm as a store describes it.
type Charm struct {
	Revision      int
	Channel, Base string
	// Resources gives the revision of each resource.
	Resources map[string]int
	// Provides and Requires give the interface of each endpoint.
	Provides, Requires map[string]string
}

// IsPublic reports whether a store's URL is that of the public Charmhub.
func IsPublic(store string) bool {
	parsed, err := url.Parse(store)
	return err == nil && strings.EqualFold("https://"+parsed.Hostname(), hubclient.DefaultServerURL)
}

// LookUp asks a store about a charm.
func LookUp(ctx context.Context, query Query) (Charm, error) {
	reply, err := query.ask(ctx)
	if err == nil && reply.Error != nil && query.Base == "" && len(reply.Error.Extra.DefaultBases) > 0 {
		// A question without a base is answered with the bases to choose from.
		query.Base = storeBase(reply.Error.Extra.DefaultBases[0])
		reply, err = query.ask(ctx)
	}
	if err != nil {
		return Charm{}, err
	}
	if reply.Error != nil {
		return Charm{}, storeRefusal(reply.Error)
	}
	meta, err := charm.ReadMeta(strings.NewReader(reply.Entity.MetadataYAML))
	if err != nil {
		return Charm{}, fmt.Errorf("reading the charm's metadata: %w", err)
	}
	found := Charm{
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

func (q Query) ask(ctx context.Context) (hubtypes.RefreshResponse, error) {
	var request hubclient.RefreshConfig
	var err error
	name := strings.TrimPrefix(q.Name, "ch:")
	if q.Revision != nil {
		request, err = hubclient.InstallOneFromRevision(name, *q.Revision)
	} else {
		system, version, _ := strings.Cut(q.Base, "@")
		request, err = hubclient.InstallOneFromChannel(name, cmp.Or(q.Channel, "stable"),
			hubclient.RefreshBase{Architecture: cmp.Or(q.Arch, "amd64"), Name: system, Channel: version})
	}
	if err != nil {
		return hubtypes.RefreshResponse{}, err
	}
	return refreshOne(ctx, strings.TrimSuffix(q.URL, "/"), request)
}

// refreshOne puts one question to a store. The answer may hold an error of its own.
func refreshOne(ctx context.Context, hub string, request hubclient.RefreshConfig) (hubtypes.RefreshResponse, error) {
	silent := loggo.NewContext(loggo.CRITICAL).GetLogger("charmhub")
	web := transport.HTTPClient()
	defer web.CloseIdleConnections()
	store, err := hubclient.NewClient(hubclient.Config{URL: hub, Logger: silent, HTTPClient: web})
	if err != nil {
		return hubtypes.RefreshResponse{}, err
	}
	replies, err := store.Refresh(ctx, request)
	if err != nil {
		return hubtypes.RefreshResponse{}, err
	}
	if len(replies) != 1 {
		return hubtypes.RefreshResponse{}, fmt.Errorf("the store returned %d results, not one", len(replies))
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

// Metadata is what one revision of a charm declares. Config is nil for a charm without options.
type Metadata struct {
	Meta   *charm.Meta
	Config *charm.Config
	Bases  []string
}

// metadataTimeout leaves a plan check the time to ask the model instead.
const metadataTimeout = 4 * time.Second

// MetadataReader reads the metadata of charms. It does not ask a store again once that has timed out,
// since a controller can often reach a store that its clients cannot.
type MetadataReader struct{ timeouts sync.Map }

// Read asks the store at the URL hub about one revision of a charm.
func (r *MetadataReader) Read(ctx context.Context, hub, name string, revision int) (*Metadata, error) {
	if failure, ok := r.timeouts.Load(hub); ok {
		return nil, failure.(error)
	}
	ctx, cancel := context.WithTimeout(ctx, metadataTimeout)
	defer cancel()
	found, err := fetchMetadata(ctx, hub, name, revision)
	if err != nil && ctx.Err() != nil {
		r.timeouts.Store(hub, err)
	}
	return found, err
}

func fetchMetadata(ctx context.Context, hub, name string, revision int) (*Metadata, error) {
	request, err := hubclient.InstallOneFromRevision(name, revision)
	if err != nil {
		return nil, err
	}
	reply, err := refreshOne(ctx, hub, request)
	if err != nil {
		return nil, err
	}
	if reply.Error != nil {
		return nil, errors.New(reply.Error.Message)
	}
	entity := reply.Entity
	meta, err := charm.ReadMeta(strings.NewReader(entity.MetadataYAML))
	if err != nil {
		return nil, err
	}
	var config *charm.Config
	if text := strings.TrimSpace(entity.ConfigYAML); text != "" && text != "{}" {
		if config, err = charm.ReadConfig(strings.NewReader(text)); err != nil {
			return nil, err
		}
	}
	found := &Metadata{Meta: meta, Config: config}
	for _, b := range entity.Bases {
		found.Bases = append(found.Bases, storeBase(b))
	}
	return found, nil
}
