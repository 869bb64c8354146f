package lifecycle

import (
	"sync"
	"sync/atomic"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

// PlannedChanges tells a resource what the same run does to others. That is how an integration learns that its
// application is replaced: Terraform handles a resource after those that it refers to, so their entries are in by then.
type PlannedChanges struct {
	CreatesModel atomic.Bool

	ReplacedModels                       Names // by UUID
	ReplacedOffers                       Names // by URL
	ReplacedUsers, ReplacedClouds        Names
	ReplacedApplications, ReplacedSpaces NamesInModel
	// GrowingApplications are to get new units. UnfinishedApplications are those whose Create could not finish.
	GrowingApplications, UnfinishedApplications NamesInModel
	// ModelsWithNewMachines get a juju_machine, and are by UUID or, under lazy_api, as written. ReplacedMachines are by ID.
	ModelsWithNewMachines Names
	ReplacedMachines      NamesInModel

	// CreatedOffers are those that this process has made, by URL.
	CreatedOffers Names

	// KeptRelations have a juju_integration that the plan keeps. BrokenRelations would make Juju refuse a charm refresh.
	KeptRelations, BrokenRelations NamesInModel

	charms sync.Map
	// newNameByOld has the renames that CheckRename has seen.
	newNameByOld sync.Map

	// kept, replaced and destroyed are keyed by a resource's Kind, in place of a model, and by its ID. An object may be in
	// both kept and replaced, since Terraform plans it as an update before it acts on -replace.
	kept, replaced, destroyed NamesInModel
	// warned has the Kind and ID of each tainted object whose loss a warning has listed.
	warned sync.Map

	// These record the units and machines that the plan removes.
	leavingUnits, leavingMachines, unitsOfLeavingMachines, unitsOfReplacedMachines NamesInModel
	// removesFromModel is true once the plan is known to remove something from a model.
	removesFromModel atomic.Bool
	// createdKinds has each Kind of which this process has created an object, and createdKindsAllowingLoss each of which it
	// has created one with allow_data_loss. Unlike activity, they ignore updates, deletes and other kinds.
	createdKinds, createdKindsAllowingLoss Names

	mu    sync.Mutex
	rules []rule
	// newObjects has, by Kind and name, the configuration of every planned creation that could set allow_data_loss and does not.
	// plannedObjects cannot serve for this: it has updates too, and keeps only one configuration for a name.
	newObjects map[[2]string][]shim.Value
}

// Names is a set that resources share.
type Names struct{ set sync.Map }

func (n *Names) Add(name string) { n.set.Store(name, true) }

func (n *Names) Has(name string) bool {
	_, found := n.set.Load(name)
	return found
}

func (n *Names) containsFunc(matches func(name string) bool) bool {
	for name := range n.set.Range {
		if matches(name.(string)) {
			return true
		}
	}
	return false
}

// NamesInModel is Names for objects in a model, which is given by its UUID.
type NamesInModel struct{ names Names }

func (n *NamesInModel) Add(model, name string)      { n.names.Add(model + ":" + name) }
func (n *NamesInModel) Has(model, name string) bool { return n.names.Has(model + ":" + name) }

// PlannedCharm is the charm that an application has once the plan is applied.
type PlannedCharm struct {
	// Changes is false if that is the charm that it has now.
	Changes bool
	// Metadata is nil if it is not known yet.
	Metadata *client.Charm
}

func (p *PlannedChanges) SetCharm(model, application string, charm PlannedCharm) {
	p.charms.Store([2]string{model, application}, charm)
}

// Charm returns false for an application that this run has not planned.
func (p *PlannedChanges) Charm(model, application string) (charm PlannedCharm, planned bool) {
	found, planned := p.charms.Load([2]string{model, application})
	charm, _ = found.(PlannedCharm)
	return charm, planned
}
