package harness

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/juju/juju/api/base"
	secretsapi "github.com/juju/juju/api/client/secrets"
	"github.com/juju/juju/core/life"
	"github.com/juju/juju/core/secrets"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"

	"terraform-provider-juju/juju/client/transport"
)

// Kind is a kind of object in an Inventory.
type Kind string

// The kinds of object that an Inventory holds.
const (
	ModelKind       Kind = "model"
	ApplicationKind Kind = "application"
	UnitKind        Kind = "unit"
	StorageKind     Kind = "storage"
	DiskKind        Kind = "disk"
	ClaimKind       Kind = "unknown claim" // a claim in Kubernetes that backs none of Juju's storage
	MachineKind     Kind = "machine"
	IntegrationKind Kind = "integration"
	OfferKind       Kind = "offer"
	ConsumerKind    Kind = "consumer"
	SecretKind      Kind = "secret"
	GrantKind       Kind = "secret grant"
)

// Object names something on a controller as the provider's warnings do.
type Object struct {
	// Model is the name of the model that holds the object, without its owner.
	Model string
	Kind  Kind
	Name  string
}

// String returns the kind and the name, such as "unit db/0".
func (o Object) String() string { return string(o.Kind) + " " + o.Name }

// Details is what an Inventory knows of an object besides its name.
type Details struct {
	// Application is that of a unit or an offer, or of the unit that storage is attached to.
	Application string
	// Machine is that of a principal unit, or of the unit that storage is attached to.
	Machine string
	// OfferURL and ConsumingModel are set for an integration with an offer and for the offer's
	// consumer, which are the two sides of one relation. An offer has only OfferURL.
	OfferURL, ConsumingModel string

	// identity tells an object from a later one of the same name.
	identity string
}

// Inventory holds the objects that are alive in a test's models.
type Inventory map[Object]Details

// Inventory lets the agents finish their work, and then lists everything in the test's models.
func (j *Juju) Inventory() Inventory {
	j.t.Helper()
	var own []string
	for _, model := range j.ownModels() {
		own = append(own, model.Name)
	}
	j.Settle(own...)
	inventory := Inventory{}
	models := j.ownModels()
	for _, model := range models {
		status, err := j.Admin.Status(model.UUID)
		j.must(err)
		list := modelInventory{inventory, model}
		list.add(ModelKind, model.Name, Details{})
		list.addMachines(status.Machines)
		list.addApplications(status.Applications)
		list.addIntegrations(status)
		j.must(list.addStorage(status))
		if status.Model.Type == "caas" && j.HasCluster() {
			j.addClaims(list, status)
		}
		if len(status.Offers) > 0 {
			j.addOffers(list, models)
		}
		if j.controller.capabilities[transport.Secrets] {
			j.addSecrets(list)
		}
	}
	return inventory
}

// Names returns the names of a model's objects of one kind, in order.
func (i Inventory) Names(model string, kind Kind) []string {
	var found []string
	for object := range i {
		if object.Model == model && object.Kind == kind {
			found = append(found, object.Name)
		}
	}
	slices.Sort(found)
	return found
}

// Objects returns all objects, in order.
func (i Inventory) Objects() []Object {
	return slices.SortedFunc(maps.Keys(i), func(a, b Object) int {
		return cmp.Or(cmp.Compare(a.Model, b.Model), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
}

// MissingFrom returns, in order, the objects that a later inventory lacks. A model or an integration
// that was made again under its old name counts as missing, and so does all that such a model held.
func (i Inventory) MissingFrom(later Inventory) []Object {
	return slices.DeleteFunc(i.Objects(), func(object Object) bool { return later[object].identity == i[object].identity })
}

func (j *Juju) ownModels() []base.UserModel {
	j.t.Helper()
	models, err := j.Admin.Models()
	j.must(err)
	return slices.DeleteFunc(models, func(model base.UserModel) bool { return !strings.HasPrefix(model.Name, j.prefix) })
}

// modelInventory adds the objects of one model to an Inventory.
type modelInventory struct {
	inventory Inventory
	model     base.UserModel
}

func (m modelInventory) add(kind Kind, name string, details Details) {
	details.identity += m.model.UUID
	m.inventory[Object{m.model.Name, kind, name}] = details
}

// alive allows for status, which leaves out the life of what is alive.
func alive(value life.Value) bool { return value == "" || value == life.Alive }

func (m modelInventory) addMachines(machines map[string]params.MachineStatus) {
	for id, machine := range machines {
		if alive(machine.AgentStatus.Life) {
			m.add(MachineKind, id, Details{})
		}
		m.addMachines(machine.Containers)
	}
}

func (m modelInventory) addApplications(applications map[string]params.ApplicationStatus) {
	for name, application := range applications {
		if alive(application.Life) {
			m.add(ApplicationKind, name, Details{})
		}
		m.addUnits(application.Units)
	}
}

func (m modelInventory) addUnits(units map[string]params.UnitStatus) {
	for name, unit := range units {
		if alive(unit.AgentStatus.Life) {
			application, _, _ := strings.Cut(name, "/")
			m.add(UnitKind, name, Details{Application: application, Machine: unit.Machine})
		}
		m.addUnits(unit.Subordinates)
	}
}

func (m modelInventory) addIntegrations(status *params.FullStatus) {
	for _, relation := range status.Relations {
		if len(relation.Endpoints) != 2 {
			continue // A peer relation is part of its application.
		}
		details := Details{identity: strconv.Itoa(relation.Id)}
		sides := map[string]string{}
		for _, endpoint := range relation.Endpoints {
			sides[endpoint.Role] = endpoint.ApplicationName + ":" + endpoint.Name
			if remote, found := status.RemoteApplications[endpoint.ApplicationName]; found {
				details.OfferURL, details.ConsumingModel = remote.OfferURL, m.model.Name
			}
		}
		m.add(IntegrationKind, sides["provider"]+" "+sides["requirer"], details)
	}
}

// addStorage needs the units to be listed already.
func (m modelInventory) addStorage(status *params.FullStatus) error {
	for _, storage := range status.Storage {
		tag, err := names.ParseStorageTag(storage.StorageTag)
		if err != nil {
			return err
		}
		var details Details
		if owner, err := names.ParseUnitTag(storage.OwnerTag); err == nil {
			unit := m.inventory[Object{m.model.Name, UnitKind, owner.Id()}]
			details = Details{Application: unit.Application, Machine: unit.Machine}
		}
		if alive(storage.Life) {
			m.add(StorageKind, tag.Id(), details)
		}
	}
	for _, volume := range status.Volumes {
		tag, err := names.ParseVolumeTag(volume.VolumeTag)
		if err != nil {
			return err
		}
		if volume.Storage == nil && alive(volume.Life) {
			m.add(DiskKind, tag.Id(), Details{})
		}
	}
	return nil
}

func (j *Juju) addOffers(m modelInventory, models []base.UserModel) {
	j.t.Helper()
	for name, offer := range j.Offers(m.model.UUID) {
		m.add(OfferKind, name, Details{Application: offer.ApplicationName, OfferURL: offer.OfferURL})
		for _, connection := range offer.Connections {
			details, source := Details{OfferURL: offer.OfferURL}, connection.SourceModelUUID
			if i := slices.IndexFunc(models, func(model base.UserModel) bool { return model.UUID == source }); i >= 0 {
				details.ConsumingModel, source = models[i].Name, models[i].Owner+"/"+models[i].Name
			}
			m.add(ConsumerKind, fmt.Sprintf("%s by model %s (relation %d)", name, source, connection.RelationId), details)
		}
	}
}

func (j *Juju) addSecrets(m modelInventory) {
	j.t.Helper()
	conn, err := j.Admin.Connect(m.model.UUID)
	j.must(err)
	list, err := secretsapi.NewClient(conn).ListSecrets(false, secrets.Filter{})
	j.must(err)
	for _, secret := range list {
		id := secret.Metadata.URI.ID
		m.add(SecretKind, id, Details{})
		for _, access := range secret.Access {
			if grantee, err := names.ParseApplicationTag(access.Target); err == nil {
				m.add(GrantKind, id+" to "+grantee.Id(), Details{})
			}
		}
	}
}
