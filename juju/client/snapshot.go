package client

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/juju/charm/v12"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"
	"golang.org/x/sync/errgroup"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// snapshotCalls is how many applications a snapshot reads at once.
const snapshotCalls = 8

// Snapshot is all that a model's status lists, with the settings that a status lacks.
// It rests on one status however long the rest takes, so its parts agree and its cost grows only as the model does.
type Snapshot struct {
	*Status
	Deployments []Deployment
	// MachineAnnotations and Disks are keyed by a machine's ID. Disks has the volumes that back no unit's storage.
	MachineAnnotations map[string]map[string]string
	Disks              map[string][]canon.StorageDirective
	// ExtraStorage has the IDs of the storage that no directive accounts for: it is detached, or was added to a unit.
	ExtraStorage []string
}

// Deployment is an application with everything that was chosen for it.
type Deployment struct {
	*Application
	// Stores leaves out the directives that Juju would choose by itself.
	Stores      Stores
	Resources   map[string]Resource
	Annotations map[string]string

	directives Stores
}

// FromCharmStore reports whether the charm came from the store that Juju used before Charmhub.
func (d Deployment) FromCharmStore() bool { return d.Charm.FromCharmStore() }

// Snapshot reads a whole model. progress is called, from any goroutine, each time that an application has been read.
func (m *Model) Snapshot(ctx context.Context, progress func(total int)) (*Snapshot, error) {
	status, err := m.Status(ctx)
	if err == nil {
		status, err = m.completeStatus(ctx, status, func(string) bool { return true })
	}
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Status: status}
	if s.Deployments, err = m.readDeployments(ctx, status, progress); err != nil {
		return nil, err
	}
	if err := m.addAnnotations(ctx, s); err != nil {
		return nil, fmt.Errorf("reading annotations: %w", err)
	}
	if err := m.addLooseStorage(ctx, s); err != nil {
		return nil, fmt.Errorf("reading storage: %w", err)
	}
	return s, nil
}

func (m *Model) readDeployments(ctx context.Context, status *Status, progress func(total int)) ([]Deployment, error) {
	applications := status.Applications()
	if len(applications) == 0 {
		return nil, nil
	}
	stores, err := m.fetchStores(ctx, applications...)
	if err != nil {
		return nil, fmt.Errorf("reading storage directives: %w", err)
	}
	resources, err := m.fetchResources(ctx, applications...)
	if err != nil {
		return nil, fmt.Errorf("reading resources: %w", err)
	}
	deployments := make([]Deployment, len(applications))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(snapshotCalls)
	for i, name := range applications {
		group.Go(func() error {
			d := &deployments[i]
			d.Resources, d.directives = resources[name], stores[name]
			reply, err := m.settingsOf(ctx, name)
			if err == nil {
				d.Application, err = m.describeApplication(ctx, status, name, reply)
			}
			if err == nil {
				d.Stores, err = m.chosenStores(ctx, d.Application, stores[name])
			}
			if err != nil {
				return fmt.Errorf("reading application %q: %w", name, err)
			}
			progress(len(applications))
			return nil
		})
	}
	return deployments, group.Wait()
}

// chosenStores drops the directives that a deployment without any would get. Juju 4 does not show which pool that is,
// so there every directive in use stays.
func (m *Model) chosenStores(ctx context.Context, app *Application, stores Stores) (Stores, error) {
	if len(stores) == 0 {
		return nil, nil
	}
	declared, err := m.CharmOf(ctx, app)
	if err != nil {
		return nil, err
	}
	predictable, err := m.Can(ctx, transport.FixedDefaultPools)
	if err != nil {
		return nil, err
	}
	exact, err := m.KeepsDirectives(ctx)
	chosen := Stores{}
	for name, directive := range stores {
		store := declared.meta.Storage[name]
		unasked := canon.StorageDirective{Pool: "rootfs", SizeMiB: cmp.Or(store.MinimumSize, 1024), Count: uint64(store.CountMin)}
		if m.Kubernetes() {
			unasked.Pool = "kubernetes"
		} else if store.Type == charm.StorageBlock {
			unasked.Pool = "loop"
		}
		if !exact && directive.Pool == "rootfs" { // the size is that of the machine's own disk
			directive.SizeMiB, unasked.SizeMiB = 0, 0
		}
		if directive.Count > 0 && (directive != unasked || !predictable) {
			chosen[name] = directive
		}
	}
	return chosen, err
}

func (m *Model) addAnnotations(ctx context.Context, s *Snapshot) error {
	var tags []string
	for _, d := range s.Deployments {
		tags = append(tags, applicationTag(d.Name))
	}
	machines := s.Machines()
	for _, machine := range machines {
		tags = append(tags, machineTag(machine.ID))
	}
	if len(tags) == 0 {
		return nil
	}
	reply, err := read[params.AnnotationsGetResults](ctx, m.session, "Annotations", "Get", entities(tags...))
	byTag := map[string]map[string]string{}
	for _, item := range reply.Results {
		if item.Error.Error != nil {
			return item.Error.Error
		}
		delete(item.Annotations, disposableStorageAnnotation)
		byTag[item.EntityTag] = item.Annotations
	}
	for i, d := range s.Deployments {
		s.Deployments[i].Annotations = byTag[applicationTag(d.Name)]
	}
	s.MachineAnnotations = map[string]map[string]string{}
	for _, machine := range machines {
		s.MachineAnnotations[machine.ID] = byTag[machineTag(machine.ID)]
	}
	return err
}

func (m *Model) addLooseStorage(ctx context.Context, s *Snapshot) error {
	listing, err := m.storageFor(ctx, s.Status, 0)
	s.ExtraStorage = extraStorage(listing.instances, s.Deployments)
	if err != nil || len(listing.disks) == 0 {
		return err
	}
	volumes, err := m.listVolumes(ctx)
	byID := map[string]canon.StorageDirective{}
	for _, volume := range volumes {
		if tag, err := names.ParseVolumeTag(volume.VolumeTag); err == nil {
			byID[tag.Id()] = canon.StorageDirective{Pool: volume.Info.Pool, SizeMiB: volume.Info.Size, Count: 1}
		}
	}
	s.Disks = map[string][]canon.StorageDirective{}
	for machine, ids := range listing.disks {
		for _, id := range slices.Sorted(slices.Values(ids)) {
			s.Disks[machine] = append(s.Disks[machine], byID[id])
		}
	}
	return err
}

// extraStorage takes a unit's oldest instances of a store to be those that its directive asked for.
func extraStorage(instances []StorageInstance, deployments []Deployment) (ids []string) {
	directives := map[string]Stores{}
	for _, d := range deployments {
		directives[d.Name] = d.directives
	}
	seen := map[[2]string]uint64{}
	byNumber := func(a, b StorageInstance) int { return compareMachineIDs(a.ID, b.ID) }
	for _, instance := range slices.SortedFunc(slices.Values(instances), byNumber) {
		key := [2]string{instance.Unit, instance.Store}
		seen[key]++
		stores, stays := directives[instance.Application]
		if instance.Application == "" || stays && seen[key] > stores[instance.Store].Count {
			ids = append(ids, instance.ID)
		}
	}
	return ids
}

// ConsumedOffers gives the URL of each offer that the model has consumed, by its local name.
func (s *Status) ConsumedOffers() map[string]string {
	urls := map[string]string{}
	for alias, remote := range s.full.RemoteApplications {
		urls[alias] = remote.OfferURL
	}
	return urls
}

// Leaving names the applications and machines that are being removed.
func (s *Status) Leaving() (leaving []string) {
	for _, name := range slices.Sorted(maps.Keys(s.full.Applications)) {
		if isDying(s.full.Applications[name].Life) {
			leaving = append(leaving, "application "+name)
		}
	}
	for _, id := range slices.SortedFunc(slices.Values(s.machinesWhere(func(m Machine) bool { return m.Dying })), compareMachineIDs) {
		leaving = append(leaving, "machine "+id)
	}
	return leaving
}

// Host returns the ID of the machine that a container is on, and the container's kind. Both are "" for any other machine.
func (m Machine) Host() (id, kind string) { return hostOf(m.ID) }

// ManualHost returns the address of a computer that was added over SSH, or "" for any other machine.
func (m Machine) ManualHost() string {
	if host, manual := strings.CutPrefix(m.instanceID, "manual:"); manual {
		return cmp.Or(host, m.Address)
	}
	return ""
}

// UsedBy reports whether a model has an integration with the offer. Only the offer's administrators can tell.
func (o Offer) UsedBy(model ModelIdentity) bool {
	return slices.ContainsFunc(o.connections, func(c params.OfferConnection) bool { return c.SourceModelTag == model.tag() })
}

// OwnSpaces lists the spaces that users made, with the subnets that they put there. That leaves out AlphaSpace, the spaces
// that the cloud defines, and the subnets that follow another. A cloud without spaces has none.
func (m *Model) OwnSpaces(ctx context.Context) ([]Space, error) {
	if m.Kubernetes() {
		return nil, nil
	}
	spaces, err := m.Spaces(ctx)
	spaces = slices.DeleteFunc(spaces, func(s Space) bool { return s.Name == AlphaSpace })
	if transport.Is(err, transport.NotSupported) {
		return nil, nil
	} else if err != nil || len(spaces) == 0 {
		return nil, err
	}
	subnets, err := m.listSubnets(ctx, params.SubnetsFilters{})
	cidrs, clouds := map[string][]string{}, map[string]bool{}
	for _, subnet := range subnets {
		clouds[subnet.SpaceTag] = clouds[subnet.SpaceTag] || subnet.ProviderSpaceId != ""
		if !isFanOverlay(subnet) {
			cidrs[subnet.SpaceTag] = append(cidrs[subnet.SpaceTag], subnet.CIDR)
		}
	}
	for i, space := range spaces {
		spaces[i].CIDRs = slices.Compact(slices.Sorted(slices.Values(cidrs[spaceTag(space.Name)])))
	}
	return slices.DeleteFunc(spaces, func(s Space) bool { return clouds[spaceTag(s.Name)] }), err
}
