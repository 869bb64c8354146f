package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/readcache"
	"terraform-provider-juju/juju/client/transport"
)

// This file holds every call that makes Juju remove a model, an application, a unit, a machine, a relation, an offer, storage
// or a secret. Each is a method of permit, and only gate makes a permit. TestGate_isTheOnlyWayToRemove keeps it so.
// The removal of a secret backend is here too. It belongs to no model and may take nothing along, so it needs no permit.

// Removal says how a Target is removed, and what else may be removed with it.
type Removal struct {
	// Shown is the Loss that the plan listed. Nothing more may be removed. The zero value allows only the target itself.
	Shown Loss
	// MayMoveAll lets Scale put new units in the place of all the old ones, although those hold storage.
	MayMoveAll bool
	// KeepStorage detaches or releases storage instead of destroying it.
	KeepStorage bool
	// Force and NoWait are the --force and --no-wait of Juju's CLI. NoWait counts only with Force.
	Force, NoWait bool
}

func (r Removal) maxWait() *time.Duration {
	if r.Force && r.NoWait {
		return new(time.Duration)
	}
	return nil
}

// UnshownLossError says that a removal was not begun, because it would have taken more than Removal.Shown.
type UnshownLossError struct{ Loss Loss }

func (e *UnshownLossError) Error() string {
	return fmt.Sprintf("it would remove more than the plan showed:\n\n%s\n\nThe model has changed since Terraform last refreshed "+
		"the state, so the provider did not start this removal. Run `terraform plan` again, without -refresh=false, and review "+
		"what it removes", e.Loss)
}

// gateAge is how old a cached status may be for the gate to use it, except when units or machines are removed. Each apply
// is a new process, so that status is still newer than the plan. The cache saves a large destroy from reading the model
// once for each resource.
const gateAge = readcache.MaxAge

// permit is proof that a removal has passed the gate.
type permit struct {
	model *Model
	how   Removal
	// inventory is what the gate read from the controller.
	inventory inventory
}

// gate asks the controller again what would be removed with the target, and refuses if that is more than the plan listed.
func (m *Model) gate(ctx context.Context, target Target, how Removal) (permit, error) {
	maxAge := gateAge
	switch {
	case target.Units != nil && len(target.Units) == 0:
		return permit{model: m, how: how}, nil
	case target.Machine != "" || len(target.Units) > 0: // this very run may have put something there
		maxAge = 0
	case target.Relation != nil:
		// A relation's scope never changes, so an old reading is enough to tell that it takes nothing along.
		status, err := m.status.Recent(ctx)
		if err != nil || status.hasRelation(*target.Relation) && !status.needsStorage(target) {
			return permit{m, how, inventory{Status: status}}, err
		}
	}
	var inv inventory
	// What another resource has just removed may take a moment to leave status, most of all in another model.
	window := retryWindowOf(consumerGrace)
	err := transport.Poll(ctx, func() (done bool, waitingFor string, err error) {
		if inv, err = m.inventoryFor(ctx, target, maxAge); err != nil {
			return false, "", err
		}
		maxAge = 0
		unshown := inv.lossOf(target).beyond(how.Shown)
		if !target.Model && !how.Force {
			delete(unshown.Names, LostConsumers) // Juju refuses to cut them off
		}
		if target.Machine != "" { // the machine itself is not listed while all of it is to go
			unshown = unshown.filter(func(object lostObject) bool { return object != lostObject{SharedMachines, target.Machine} })
		}
		if !unshown.IsEmpty() && window.expired() {
			err = &UnshownLossError{unshown}
		}
		return unshown.IsEmpty(), "Juju to finish removing objects that the plan did not list", err
	})
	if _, stopped := errors.AsType[*UnshownLossError](err); !stopped && target.Model && how.Force && !IsUnanswered(err) {
		err = nil // a model that is too broken to give its status can only be removed by force
	}
	return permit{m, how, inv}, err
}

func (p permit) destroyModel(ctx context.Context) error {
	args := params.DestroyModelsParams{Models: []params.DestroyModelParams{{
		ModelTag: p.model.tag(), DestroyStorage: new(!p.how.KeepStorage), Force: &p.how.Force, MaxWait: p.how.maxWait(),
	}}}
	sent := false
	return p.model.client.controller.Write(ctx, func(conn *transport.Conn) error {
		// If the model has been removed since the last attempt, Juju 4 answers with an error that the transport would
		// retry.
		if sent && IsNotFound(p.model.client.checkModelExists(ctx, p.model.UUID)) {
			return nil
		}
		sent = true
		return callItems(conn, "ModelManager", "DestroyModels", args)
	})
}

func (p permit) destroyApplication(conn *transport.Conn, name string) error {
	args := params.DestroyApplicationsParams{Applications: []params.DestroyApplicationParams{{
		ApplicationTag: applicationTag(name), DestroyStorage: !p.how.KeepStorage, Force: p.how.Force, MaxWait: p.how.maxWait(),
	}}}
	return callItems(conn, "Application", "DestroyApplication", args)
}

// scaleApplication sets the number of pods on Kubernetes, where units cannot be removed by name.
func (p permit) scaleApplication(ctx context.Context, name string, scale int) error {
	args := params.ScaleApplicationsParams{
		Applications: []params.ScaleApplicationParams{{ApplicationTag: applicationTag(name), Scale: scale}},
	}
	return writeItems(ctx, p.model.session, "Application", "ScaleApplications", args)
}

func (p permit) destroyUnit(ctx context.Context, name string, destroyStorage bool) error {
	args := params.DestroyUnitsParams{Units: []params.DestroyUnitParams{{
		UnitTag: unitTag(name), DestroyStorage: destroyStorage && !p.how.KeepStorage, Force: p.how.Force, MaxWait: p.how.maxWait(),
	}}}
	return ignoreNotFound(writeItems(ctx, p.model.session, "Application", "DestroyUnit", args))
}

func (p permit) destroyMachine(conn *transport.Conn, id string) error {
	args := params.DestroyMachinesParams{MachineTags: []string{machineTag(id)}, Force: p.how.Force, MaxWait: p.how.maxWait()}
	_, err := callOne(conn, "MachineManager", "DestroyMachineWithParams", args,
		func(r params.DestroyMachineResult) *params.Error { return r.Error })
	return ignoreNotFound(err) // Juju removes a machine with its last unit
}

func (p permit) destroyStorage(ctx context.Context, ids []string) error {
	for _, id := range ids {
		args := params.RemoveStorage{Storage: []params.RemoveStorageInstance{{
			Tag: names.NewStorageTag(id).String(), DestroyAttachments: true, DestroyStorage: true, Force: &p.how.Force, MaxWait: p.how.maxWait(),
		}}}
		if err := ignoreNotFound(writeItems(ctx, p.model.session, "Storage", "Remove", args)); err != nil {
			return fmt.Errorf("removing storage %s: %w", id, err)
		}
	}
	return nil
}

// destroyRelation removes the relation that args names by its number or its endpoints. With force it does not wait for units.
func (p permit) destroyRelation(ctx context.Context, args params.DestroyRelation, force bool) error {
	if force {
		args.Force, args.MaxWait = &force, new(time.Duration)
	}
	return write(ctx, p.model.session, "Application", "DestroyRelation", args)
}

func (p permit) destroyOffer(conn *transport.Conn, name string, force bool) error {
	args := params.DestroyApplicationOffers{OfferURLs: []string{p.model.OfferURL(name)}, Force: force}
	if err := callItems(conn, "ApplicationOffers", "DestroyOffers", args); !transport.Is(err, transport.NotFound) {
		return err
	}
	return nil
}

func (p permit) destroyConsumedOffer(ctx context.Context, alias string) error {
	args := params.DestroyConsumedApplicationsParams{Applications: []params.DestroyConsumedApplicationParams{{
		ApplicationTag: applicationTag(alias), Force: &p.how.Force, MaxWait: p.how.maxWait(),
	}}}
	return ignoreNotFound(writeItems(ctx, p.model.session, "Application", "DestroyConsumedApplications", args))
}

func (p permit) removeSecret(ctx context.Context, id string) error {
	args := params.DeleteSecretArgs{Args: []params.DeleteSecretArg{{URI: canon.SecretURI(id)}}}
	return writeItems(ctx, p.model.session, "Secrets", "RemoveSecrets", args)
}

// RemoveSecretBackend removes a backend that holds no secrets, and waits a short while for the last ones to go. It counts
// them itself, because Juju 3.6 may remove a backend that holds some even without force, and can then never read them.
func (c *Client) RemoveSecretBackend(ctx context.Context, name string) error {
	args := params.RemoveSecretBackendArgs{Args: []params.RemoveSecretBackendArg{{Name: name}}}
	window := newRetryWindow()
	return ignoreNotFound(writeWhenUnused(ctx, c.controller, window, func(conn *transport.Conn) error {
		switch backend, err := c.SecretBackend(ctx, name); {
		case err != nil:
			return err
		case backend.Secrets > 0:
			return window.retry(errors.New("it still holds secrets, which would be lost. Remove those secrets, or set another " +
				"secret_backend on their models and wait for Juju to move them"))
		}
		return callItems(conn, "SecretBackends", "RemoveSecretBackends", args)
	}))
}
