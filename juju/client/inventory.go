package client

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-juju/juju/client/readcache"
	"terraform-provider-juju/juju/client/transport"
)

// inventory holds everything in a model that Juju may remove along with something else, as read at one moment.
//
// Juju's own dry run cannot serve instead: it reports only the first step of a
// cascade, and Juju 2.9 ignores the flag and really removes the object.
type inventory struct {
	*Status
	storage storageListing
	// consumers are by offer, and filled in only for a target that can cut them off. The same goes for secrets.
	consumers map[string][]string
	secrets   []Secret
}

// LossOf says what else Juju removes if the target is removed. Plans and the gate both rely on this calculation. It fails
// with a NotFoundError if the model is gone.
func (m *Model) LossOf(ctx context.Context, target Target) (Loss, error) {
	inv, err := m.inventoryFor(ctx, target, readcache.MaxAge)
	if err != nil {
		return Loss{}, err
	}
	return inv.lossOf(target), nil
}

// inventoryFor reads as much as the target needs, and takes cached values up to maxAge.
func (m *Model) inventoryFor(ctx context.Context, target Target, maxAge time.Duration) (inv inventory, err error) {
	if target.Secret == "" {
		if inv.Status, err = m.status.Within(ctx, maxAge); err == nil {
			inv.Status, err = m.completeStatus(ctx, inv.Status, target.mayInvolve)
		}
		if err != nil {
			return inv, err
		}
	}
	var group errgroup.Group
	if inv.needsStorage(target) {
		group.Go(func() (err error) {
			inv.storage, err = m.storageFor(ctx, inv.Status, maxAge)
			return err
		})
	}
	if target.Model || target.Application != "" || target.Secret != "" {
		group.Go(func() (err error) {
			if hasSecrets, err := m.Can(ctx, transport.Secrets); err != nil || !hasSecrets {
				return err
			}
			inv.secrets, err = m.secrets.Within(ctx, maxAge)
			return err
		})
	}
	if inv.Status != nil && inv.hasConsumers(target) {
		group.Go(func() (err error) {
			inv.consumers, err = m.consumersByOffer(ctx, maxAge)
			return err
		})
	}
	return inv, m.notFoundIfModelGone(ctx, group.Wait())
}

// mayInvolve reports whether an application's units may go with the target.
func (t Target) mayInvolve(application string) bool {
	isItsUnit := func(unit string) bool { return applicationOf(unit) == application }
	return t.Model || t.Machine != "" || t.Application == application || slices.ContainsFunc(t.Units, isItsUnit)
}

func (s *Status) needsStorage(target Target) bool {
	if target.Relation != nil {
		relation, found := s.relation(*target.Relation)
		return found && s.containerRelations[relation.key()]
	}
	return target.Offer == "" && target.Secret == "" && target.consumedOffer == ""
}

func (s *Status) hasConsumers(target Target) bool {
	return slices.ContainsFunc(s.offersOf(target), func(name string) bool { return s.full.Offers[name].TotalConnectedCount > 0 })
}

// offersOf lists the offers that the target is or takes along. Status shows offers only to a model's admins.
func (s *Status) offersOf(target Target) (names []string) {
	for name, offer := range s.full.Offers {
		if target.Model || name == target.Offer || offer.ApplicationName == target.Application {
			names = append(names, name)
		}
	}
	return names
}

func (inv inventory) lossOf(target Target) (loss Loss) {
	switch {
	case target.Secret != "":
		inv.addGrants(&loss, func(secret, _ string) bool { return secret == target.Secret })
		return loss
	case target.Model:
		inv.addModel(&loss)
	case target.Application != "":
		inv.addApplication(&loss, target.Application)
	case target.consumedOffer != "":
		inv.addRelations(&loss, target.consumedOffer)
	case target.Machine != "":
		inv.addMachine(&loss, target)
	case target.Relation != nil:
		if relation, found := inv.relation(*target.Relation); found && inv.containerRelations[relation.key()] {
			inv.addUnits(&loss, inv.subordinatesOf(relation))
			inv.addPending(&loss, relation.Provider.Application, relation.Requirer.Application)
		}
	case len(target.Units) > 0:
		inv.addUnits(&loss, inv.unitsNamed(target.Units))
	}
	for _, offer := range inv.offersOf(target) {
		if offer != target.Offer {
			loss.add(LostOffers, "", offer)
		}
		loss.add(LostConsumers, "", inv.consumers[offer]...)
	}
	return loss
}

func (s *Status) unitsNamed(names []string) (units []Unit) {
	for _, name := range names {
		if i := slices.IndexFunc(s.units[applicationOf(name)], func(u Unit) bool { return u.Name == name }); i >= 0 {
			units = append(units, s.units[applicationOf(name)][i])
		}
	}
	return units
}

func (inv inventory) addModel(loss *Loss) {
	for name, application := range inv.full.Applications {
		if !isDying(application.Life) {
			loss.add(LostApplications, "", name)
			inv.addApplication(loss, name)
		}
	}
	for _, instance := range inv.storage.instances {
		loss.add(LostStorage, instance.Application, instance.ID)
	}
	delete(loss.Names, SharedMachines)
	delete(loss.Names, SharedDisks)
	for _, id := range inv.machinesWhere(func(machine Machine) bool { return !machine.Dying }) {
		loss.add(LostMachines, "", id)
		loss.add(LostDisks, "", inv.storage.disks[id]...)
	}
	for _, secret := range inv.secrets {
		loss.add(LostSecrets, "", secret.ID)
	}
}

func (inv inventory) addApplication(loss *Loss, name string) {
	inv.addUnits(loss, inv.units[name])
	inv.addPending(loss, name)
	for _, instance := range inv.storage.instances {
		if instance.Application == name {
			loss.add(LostStorage, name, instance.ID)
		}
	}
	inv.addRelations(loss, name)
	inv.addGrants(loss, func(_, application string) bool { return application == name })
}

func (inv inventory) addRelations(loss *Loss, application string) {
	for _, relation := range inv.RelationsOf(application) {
		// The offering side of a relation across models ends at a proxy, which status does not list. It counts as a consumer.
		if inv.isListed(relation.Provider.Application) && inv.isListed(relation.Requirer.Application) {
			loss.add(LostRelations, "", relation.String())
		}
	}
}

func (s *Status) isListed(application string) bool {
	_, consumed := s.full.RemoteApplications[application]
	return consumed || s.HasApplication(application)
}

func (inv inventory) addGrants(loss *Loss, goes func(secret, application string) bool) {
	for _, secret := range inv.secrets {
		for _, application := range secret.Applications {
			if goes(secret.ID, application) {
				loss.add(LostGrants, "", secret.ID+" to "+application)
			}
		}
	}
}

// addPending records which of the applications are still waiting for units or machines.
func (inv inventory) addPending(loss *Loss, applications ...string) {
	for _, name := range applications {
		unassigned := func(u Unit) bool { return u.Machine == "" && !u.Dying && inv.full.Model.Type == "iaas" }
		if inv.pendingUnits(name) > 0 || slices.ContainsFunc(inv.units[name], unassigned) {
			loss.add(PendingUnits, "", name)
		}
	}
}

// addUnits adds units with their subordinates and storage, and the machines that Juju removes along with their last unit.
func (inv inventory) addUnits(loss *Loss, units []Unit) {
	leaving := inv.withSubordinates(units)
	for _, unit := range leaving {
		if unit.Dying {
			continue
		}
		loss.add(LostUnits, unit.Application(), unit.Name)
		loss.add(LostStorage, unit.Application(), inv.storage.byUnit[unit.Name]...)
		if unit.principal != "" {
			continue
		}
		for _, relation := range inv.RelationsOf(unit.Application()) {
			if inv.containerRelations[relation.key()] {
				inv.addPending(loss, relation.otherThan(unit.Application()))
			}
		}
		if machine, err := inv.findMachine(unit.Machine); err == nil && !machine.Dying {
			stays := func(u Unit) bool {
				return !u.Dying && !slices.ContainsFunc(leaving, func(other Unit) bool { return other.Name == u.Name })
			}
			inv.addHost(loss, unit.Application(), machine.ID, len(machine.Containers) > 0 ||
				slices.ContainsFunc(machine.Units, stays))
		}
	}
}

func (inv inventory) addHost(loss *Loss, owner, id string, shared bool) {
	machines, disks := LostMachines, LostDisks
	if shared {
		machines, disks = SharedMachines, SharedDisks
	}
	loss.add(machines, owner, id)
	loss.add(disks, owner, inv.storage.disks[id]...)
}

func (s *Status) withSubordinates(units []Unit) []Unit {
	all := slices.Clone(units)
	for i := 0; i < len(all); i++ {
		all = append(all, s.subordinates[all[i].Name]...)
	}
	return all
}

// subordinatesOf lists the units that exist because of a relation with container scope.
func (s *Status) subordinatesOf(relation Relation) (units []Unit) {
	for _, application := range []string{relation.Provider.Application, relation.Requirer.Application} {
		for _, unit := range s.units[application] {
			if applicationOf(unit.principal) == relation.otherThan(application) {
				units = append(units, unit)
			}
		}
	}
	return units
}

func (r Relation) otherThan(application string) string {
	if r.Provider.Application == application {
		return r.Requirer.Application
	}
	return r.Provider.Application
}
