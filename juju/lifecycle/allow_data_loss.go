package lifecycle

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

const allowDataLossVariable = "JUJU_ALLOW_DATA_LOSS"

// AllowDataLossSchema declares the attribute by which a resource accepts the loss of its storage.
func AllowDataLossSchema(kind string) *schema.Schema {
	when := "the " + kind + " is replaced" + map[string]string{
		"application": " or all of its units are moved", "machine": " or destroyed",
	}[kind]
	return optionalBool("Set to `true` to allow storage to be destroyed when " + when + ". For a resource in a module that you " +
		"cannot edit, use the provider's `allow_data_loss` instead.")
}

// AllowedLoss says whose storage may be destroyed, according to the provider's allow_data_loss and JUJU_ALLOW_DATA_LOSS.
type AllowedLoss struct {
	everything bool
	entries    []string // model/name
}

// CheckAllowedLoss checks one entry of the provider's allow_data_loss.
func CheckAllowedLoss(entry string) error {
	model, name, _ := strings.Cut(entry, "/")
	if model == "" || name == "" || strings.Contains(model, "*") || strings.Trim(name, "/") != name {
		return fmt.Errorf(`%q is not of the form model/name, such as "prod/db", or "prod/*" for a whole model`, entry)
	}
	return nil
}

// ReadAllowedLoss adds JUJU_ALLOW_DATA_LOSS to the provider's entries. The variable is true, false or a list.
func ReadAllowedLoss(configured []string) (AllowedLoss, error) {
	allowed := AllowedLoss{entries: configured}
	value := os.Getenv(allowDataLossVariable)
	if !strings.Contains(value, "/") {
		var err error
		if allowed.everything, err = BoolFromEnv(allowDataLossVariable); err != nil {
			return allowed, fmt.Errorf("%w, or a list of model/name", err)
		}
		return allowed, nil
	}
	for _, entry := range canon.List(value) {
		if err := CheckAllowedLoss(entry); err != nil {
			return allowed, fmt.Errorf("%s: %w", allowDataLossVariable, err)
		}
		allowed.entries = append(allowed.entries, entry)
	}
	return allowed, nil
}

// covers reports whether an entry names one of these objects of the model. The model may be written as owner/name too.
func (a AllowedLoss) covers(model client.ModelIdentity, names ...string) bool {
	return a.everything || slices.ContainsFunc(a.entries, func(entry string) bool {
		return slices.ContainsFunc(append(names, "*"), func(name string) bool {
			ref, found := strings.CutSuffix(entry, "/"+name)
			return found && name != "" && model.GoesBy(ref)
		})
	})
}

// identityOf returns the model of a stored object. If the controller does not answer, it returns what the state holds of
// it.
func (op *Operation) identityOf(ctx context.Context, stored shim.Value) client.ModelIdentity {
	if model, err := op.ModelOf(ctx, stored); err == nil {
		return model.ModelIdentity
	}
	if op.resource.InModel {
		return client.ModelIdentity{UUID: stored.At("model_uuid").AsString(), Name: stored.At("model").AsString()}
	}
	return client.ModelIdentity{UUID: stored.At("id").AsString(), Name: stored.At("name").AsString()}
}

// allowsLossOf reports whether the user has accepted the loss of all the storage that goes with a stored object.
func (op *Operation) allowsLossOf(ctx context.Context, stored shim.Value) bool {
	if op.Meta.AllowedLoss.everything || op.allowsLossByAttribute() {
		return true
	}
	if len(op.Meta.AllowedLoss.entries) == 0 {
		return false
	}
	target := op.resource.Target(stored)
	names := []string{target.Application, target.Machine}
	if target.Machine != "" && !op.namesAnApplication(ctx, stored) {
		names = append(names, op.resource.Name(stored))
	}
	return op.Meta.AllowedLoss.covers(op.identityOf(ctx, stored), names...)
}

// allowsLossByAttribute reads the configuration's value in a plan, and the stored one when the object is only destroyed.
func (op *Operation) allowsLossByAttribute() bool {
	return op.NewState.Has("allow_data_loss") && op.NewState.At("allow_data_loss").AsBool()
}

// namesAnApplication reports whether a machine's name may be an application's too. An entry of allow_data_loss with that
// name then means the application.
func (op *Operation) namesAnApplication(ctx context.Context, stored shim.Value) bool {
	model, err := op.ModelOf(ctx, stored)
	if err != nil {
		return true
	}
	status, err := model.Status(ctx)
	return err != nil || status.HasApplication(op.resource.Name(stored))
}

// unacceptedStorage lists the storage and disks in a loss. It leaves out the storage of applications that the provider's
// allow_data_loss names.
func (op *Operation) unacceptedStorage(ctx context.Context, stored shim.Value, loss client.Loss) []string {
	storage := slices.DeleteFunc(slices.Clone(loss.Names[client.LostStorage]), func(id string) bool {
		return len(op.Meta.AllowedLoss.entries) > 0 && op.Meta.AllowedLoss.covers(op.identityOf(ctx, stored), loss.OwnerOf(id))
	})
	return append(storage, loss.Names[client.LostDisks]...)
}
