package client

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"

	"terraform-provider-juju/juju/client/readcache"
	"terraform-provider-juju/juju/client/transport"
)

// ModelIdentity is what never changes about a model.
type ModelIdentity struct {
	UUID, Name, Owner string
	// Type is "iaas" for machines and "caas" for Kubernetes.
	Type string
}

// Kubernetes reports whether the model is on a Kubernetes cloud.
func (m ModelIdentity) Kubernetes() bool { return m.Type == "caas" }

// GoesBy reports whether ref is the model's UUID, its name, or "owner/name".
func (m ModelIdentity) GoesBy(ref string) bool {
	return ref == m.UUID || ref == m.Name || ref == m.Owner+"/"+m.Name || ref == m.Owner+"@local/"+m.Name
}

func (m ModelIdentity) tag() string { return "model-" + m.UUID }

// Model gives access to everything in one model. All resources share its cached reads.
type Model struct {
	ModelIdentity
	client  *Client
	session *transport.Session

	status      *readcache.Cache[*Status]
	config      *readcache.Cache[map[string]params.ConfigValue]
	constraints *readcache.Cache[string]
	spaces      *readcache.Cache[[]Space]
	subnets     *readcache.Cache[map[string]string]
	directives  *readcache.Cache[map[string]Stores]
	resources   *readcache.Cache[map[string]map[string]Resource]
	offers      *readcache.Cache[[]Offer]
	secrets     *readcache.Cache[[]Secret]
	storage     *readcache.Cache[storageListing]
	pools       *readcache.Cache[[]StoragePool]
	sshKeys     *readcache.Cache[[]SSHKey]

	dyingApplications *deletionPoller[string]
	dyingRelations    *deletionPoller[int]

	deploying atomic.Int64 // how many deploys of this run are under way

	consumed consumedOffers
	created  sync.Map // what createOnce has made in this run, as a set of createdObject
	directed sync.Map // stores whose directive went with a refresh of this run, as a set of application and store
	forced   sync.Map // applications whose removal removeUnstartedUnits forced, as a set of names
	grown    sync.Map // applications to which this run has added units, as a set of names
	released sync.Map // machines whose removal spared a unit, as a releasedMachine by ID
	removing sync.Map // relations that this run is removing, as a set of Relation
}

func (c *Client) modelFor(identity ModelIdentity) *Model {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m, ok := c.models[identity.UUID]; ok {
		return m
	}
	m := &Model{ModelIdentity: identity, client: c, session: c.pool.Model(identity.UUID)}
	m.status = readcache.New(m.session, m.fetchStatus)
	m.config = readcache.New(m.session, m.fetchConfig)
	m.constraints = readcache.New(m.session, m.fetchConstraints)
	m.spaces = readcache.New(m.session, m.fetchSpaces)
	m.subnets = readcache.New(m.session, m.fetchSubnets)
	m.directives = readcache.New(m.session, m.fetchAllStores)
	m.resources = readcache.New(m.session, m.fetchAllResources)
	m.offers = readcache.New(c.controller, m.fetchOffers)
	m.storage = readcache.New(m.session, m.fetchStorage)
	m.pools = readcache.New(m.session, m.fetchPools)
	m.secrets = readcache.New(m.session, m.fetchSecrets)
	m.sshKeys = readcache.New(m.session, m.fetchSSHKeys)
	m.dyingApplications = newDeletionPoller(m.session, m.applicationErrors)
	m.dyingRelations = newDeletionPoller(m.session, m.relationErrors)
	c.models[identity.UUID] = m
	return m
}

// IsModelUUID reports whether ref is a UUID rather than a name.
func IsModelUUID(ref string) bool { return len(ref) == 36 && names.IsValidModel(ref) }

// Model finds a model by its UUID, by "owner/name" or by its name. A bare name
// means the user's own model, else the only one that the user can see.
func (c *Client) Model(ctx context.Context, ref string) (*Model, error) {
	if IsModelUUID(ref) {
		return c.modelByUUID(ctx, ref)
	}
	owner, name, qualified := strings.Cut(ref, "/")
	if !qualified {
		owner, name = "", ref
	}
	user, err := c.User(ctx)
	if err != nil {
		return nil, err
	}
	all, err := c.modelList.Containing(ctx, func(all []ModelIdentity) bool {
		return len(modelsNamed(all, owner, name, user)) > 0
	})
	if err != nil {
		return nil, err
	}
	matches := modelsNamed(all, owner, name, user)
	switch len(matches) {
	case 0:
		return nil, &NotFoundError{"model", ref}
	case 1:
		return c.modelFor(matches[0]), nil
	}
	choices := make([]string, len(matches))
	for i, m := range matches {
		choices[i] = m.Owner + "/" + m.Name
	}
	slices.Sort(choices)
	return nil, fmt.Errorf("several owners have a model named %q: write one of %s, or its UUID", name, strings.Join(choices, ", "))
}

func modelsNamed(all []ModelIdentity, owner, name, user string) []ModelIdentity {
	var matches []ModelIdentity
	for _, m := range all {
		switch {
		case m.Name != name, owner != "" && m.Owner != strings.TrimSuffix(owner, "@local"):
		case m.Owner == user:
			return []ModelIdentity{m}
		default:
			matches = append(matches, m)
		}
	}
	return matches
}

func (c *Client) modelByUUID(ctx context.Context, uuid string) (*Model, error) {
	c.mu.Lock()
	known := c.models[uuid]
	c.mu.Unlock()
	if known != nil {
		return known, nil
	}
	if listed, err := c.listedModel(ctx, uuid); listed != nil || err != nil {
		return listed, err
	}
	// The list also lacks a model to which the user has lost access. Only a login to the model tells that from its removal.
	if err := c.checkModelExists(ctx, uuid); err != nil {
		return nil, err
	}
	info, err := c.modelInfo(ctx, uuid)
	if err != nil {
		return nil, err
	}
	return c.modelFor(identityOf(info.UUID, info.Name, info.OwnerTag, info.Type)), nil
}

// listedModel returns nil for a model that is not in the list. It never asks JAAS for the list, which would wait for
// every controller behind JAAS.
func (c *Client) listedModel(ctx context.Context, uuid string) (*Model, error) {
	if several, err := c.Can(ctx, transport.SeveralControllers); several || err != nil {
		return nil, err
	}
	all, err := c.modelList.Recent(ctx)
	if i := slices.IndexFunc(all, func(m ModelIdentity) bool { return m.UUID == uuid }); i >= 0 {
		return c.modelFor(all[i]), nil
	}
	return nil, err
}

// checkModelExists returns a NotFoundError if the controller says that it has no such model.
func (c *Client) checkModelExists(ctx context.Context, uuid string) error {
	_, err := read[params.GetConstraintsResults](ctx, c.pool.Model(uuid), "ModelConfig", "GetModelConstraints", nil)
	if transport.Is(err, transport.ModelGone, transport.NotFound) {
		return &NotFoundError{"model", uuid}
	}
	return err
}

func (c *Client) listModels(ctx context.Context) ([]ModelIdentity, error) {
	login, err := c.controller.Login(ctx)
	if err != nil {
		return nil, err
	}
	if login.Capabilities[transport.SeveralControllers] {
		return c.listSummarizedModels(ctx)
	}
	reply, err := read[params.UserModelList](ctx, c.controller, "ModelManager", "ListModels", params.Entity{Tag: userTag(login.User)})
	if err != nil {
		return nil, err
	}
	all := make([]ModelIdentity, len(reply.UserModels))
	for i, m := range reply.UserModels {
		all[i] = identityOf(m.UUID, m.Name, m.OwnerTag, m.Type)
	}
	return all, nil
}

// listSummarizedModels is the listing for JAAS, whose ListModels fails as a whole if any controller is down. Its summaries
// come from its own database, so they also show a destroyed model for as long as JAAS keeps that name from being used.
func (c *Client) listSummarizedModels(ctx context.Context) ([]ModelIdentity, error) {
	visible, err := c.VisibleModels(ctx)
	all := make([]ModelIdentity, len(visible))
	for i, m := range visible {
		all[i] = m.ModelIdentity
	}
	return all, err
}

func identityOf(uuid, name, ownerTag, modelType string) ModelIdentity {
	return ModelIdentity{UUID: uuid, Name: name, Owner: strings.TrimPrefix(ownerTag, "user-"), Type: modelType}
}
