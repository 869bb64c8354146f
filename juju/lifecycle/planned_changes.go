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

	// KeptRelations have a juju_integration that stays, and BrokenRelations stand in the way of a refresh.
	KeptRelations, BrokenRelations NamesInModel

	charms sync.Map

	// These three are by the resource's Kind in place of a model, and by its ID. An object may be in kept and then in replaced.
	kept, replaced, destroyed NamesInModel
	warned                    sync.Map

	leavingUnits, leavingMachines, unitsOfLeavingMachines, unitsOfReplacedMachines NamesInModel
	// removesFromModel is true once the plan is known to remove something from a model.
	removesFromModel atomic.Bool
	// applied has each Kind of which this process has created an object, and appliedWithAllowance those with allow_data_loss.
	applied, appliedWithAllowance Names

	mu      sync.Mutex
	rules   []rule
	created map[[2]string][]shim.Value // the configurations of new objects, by Kind and name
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
