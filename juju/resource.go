package juju

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

// An action does one thing to an operation's object.
type action func(context.Context, *operation) error

// resource describes one kind of object. forSDK adds what all kinds share: the
// ID, timeouts, the model, drift, diagnostics, plan checks and the guard.
type resource struct {
	// Kind is what diagnostics call it, and Name finds an object's name for them.
	Kind        string
	Name        func(object shim.Value) string
	Description string
	Schema      attributes
	Extras      []shim.Extra
	// InModel adds the attributes model and model_uuid.
	InModel bool
	// Unique says that Create refuses a live namesake, so that its success proves the old object gone.
	Unique bool
	// Version is upstream 1.5.6's, so that state can move both ways. Upgrade, if
	// set, reshapes an object of any older version.
	Version int
	Upgrade func(stored storedObject)

	// Validate finds faults in op.Config that span attributes. Any value may be unknown.
	Validate func(op *operation) error
	// Plan corrects op.State, the proposed object, with Keep, Set and Replace.
	Plan action
	// Applications names those without which the object cannot exist: it is replaced along with them.
	Applications func(object shim.Value) []string
	// Check finds at plan what would fail at apply. It runs when something changes, and may be skipped.
	Check action
	// Storage, if set, guards replacement: it lists the storage that would be lost with a stored object.
	Storage func(ctx context.Context, op *operation, stored shim.Value) ([]string, error)
	// Tainted is for kinds whose names are optional or need not be unique: it
	// finds the tainted object that a plan to create is really replacing.
	Tainted func(ctx context.Context, op *operation) (stored shim.Value, found bool)
	// Replaced, if set, hears that the plan replaces a stored object.
	Replaced func(ctx context.Context, op *operation, stored shim.Value)

	// Create calls setID as soon as the object exists. Read returns a
	// client.NotFoundError on proof that it does not. Update may be nil.
	Create, Read, Delete action
	Update               func(op *operation) []step
	// Import stores what Read needs to find the object.
	Import func(ctx context.Context, op *operation, id string) error
}

func (r *resource) forSDK() *schema.Resource {
	all := maps.Clone(r.Schema)
	all["id"] = text("The ID by which the resource is known.", computed)
	if r.InModel {
		maps.Copy(all, modelAttributes(true))
	}
	if r.Storage != nil {
		all["allow_data_loss"] = boolean("Lets a plan replace the "+r.Kind+" although it holds storage. "+
			"`JUJU_ALLOW_DATA_LOSS` does the same for one run.", optional)
	}
	sdk := &schema.Resource{
		Description:          r.Description,
		Schema:               all,
		SchemaVersion:        r.Version,
		StateUpgraders:       r.upgraders(),
		CreateWithoutTimeout: r.serve("create", r.create),
		ReadWithoutTimeout:   r.serve("read", r.read),
		UpdateWithoutTimeout: r.serve("update", r.update),
		DeleteWithoutTimeout: r.serve("delete", r.delete),
		CustomizeDiff:        r.customizeDiff,
		Timeouts: &schema.ResourceTimeout{
			Create: new(defaultWriteTimeout), Read: new(defaultReadTimeout), Update: new(defaultWriteTimeout), Delete: new(defaultWriteTimeout),
		},
		ValidateRawResourceConfigFuncs: []schema.ValidateRawResourceConfigFunc{r.validate},
	}
	if r.Import != nil {
		sdk.Importer = &schema.ResourceImporter{StateContext: r.importObject}
	}
	return sdk
}

func (r *resource) begin(ctx context.Context, meta any) *operation {
	return newOperation(ctx, meta, r.Kind, r.Name)
}

func (r *resource) serve(verb string, do action) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		op := r.begin(ctx, meta)
		defer func() { d.SetId(op.text("id")) }()
		defer op.recoverPanic()
		if op.run.controller == nil {
			if verb != "read" {
				op.fail(verb, errSettingsUnknown)
			}
			return nil
		}
		ctx, cancel := op.withTimeout(ctx, verb)
		defer cancel()
		op.fail(verb, do(ctx, op))
		return nil
	}
}

func (r *resource) create(ctx context.Context, op *operation) error {
	if r.InModel {
		if err := op.enterWrittenModel(ctx); err != nil {
			return err
		}
	}
	if r.Applications != nil {
		if err := op.run.notes.requireFinished(op.model, r.Applications(op.State)...); err != nil {
			return err
		}
	}
	if r.Unique {
		return op.run.handovers.create(ctx, op, r.Create)
	}
	return r.Create(ctx, op)
}

func (r *resource) read(ctx context.Context, op *operation) error {
	err := r.inStoredModel(ctx, op, r.Read)
	if client.IsNotFound(err) {
		op.setID()
		return nil
	}
	if err == nil && !op.dying {
		op.Memory.Removing = false
	}
	return err
}

func (r *resource) update(ctx context.Context, op *operation) error {
	var steps []step
	if r.Update != nil {
		steps = r.Update(op)
	}
	if r.InModel {
		if err := op.enterModel(ctx, storedModel(op.Prior)); err != nil {
			op.abandon(steps)
			return err
		}
	}
	return op.perform(ctx, steps)
}

func (r *resource) delete(ctx context.Context, op *operation) error {
	err := op.run.handovers.delete(ctx, op, func(ctx context.Context, op *operation) error { return r.inStoredModel(ctx, op, r.Delete) })
	switch {
	case err == nil, client.IsNotFound(err):
		return nil
	case op.run.skipFailedDeletion && !errors.Is(ctx.Err(), context.Canceled):
		op.Warn("", "Could not delete "+op.subject(), sentence(err)+"\n\nskip_failed_deletion is set, so it has left the state. Remove it by hand.")
		return nil
	}
	if asked := !r.InModel || op.model != nil; asked && client.IsUnanswered(err) {
		op.Memory.Removing = true
	}
	return err
}

func (r *resource) inStoredModel(ctx context.Context, op *operation, do action) error {
	if r.InModel {
		if err := op.enterModel(ctx, storedModel(op.State)); err != nil {
			return err
		}
	}
	return do(ctx, op)
}

// noteLife handles an object that Juju is removing. One whose Delete has yet to
// finish stays in state, so that the next run waits for it. Any other is as good as gone.
func (op *operation) noteLife(dying bool) error {
	op.dying = dying
	if dying && !op.Memory.Removing {
		return &client.NotFoundError{Kind: op.kind, Name: op.name(op.State)}
	}
	return nil
}

func (r *resource) importObject(ctx context.Context, d *schema.ResourceData, meta any) ([]*schema.ResourceData, error) {
	op := r.begin(ctx, meta)
	defer op.recoverPanic()
	ctx, cancel := op.withTimeout(ctx, "read")
	defer cancel()
	op.importing = true
	err := errSettingsUnknown
	if op.run.controller != nil {
		err = r.Import(ctx, op, d.Id())
	}
	if err == nil {
		err = r.inStoredModel(ctx, op, r.Read)
	}
	op.fail("import", err)
	return []*schema.ResourceData{d}, nil
}

func (r *resource) validate(ctx context.Context, _ schema.ValidateResourceConfigFuncRequest, _ *schema.ValidateResourceConfigFuncResponse) {
	op := r.begin(ctx, nil)
	defer op.recoverPanic()
	faults := []error{validateTimeouts(op.Config)}
	if r.InModel {
		faults = append(faults, requireModel(op.Config))
	}
	if r.Validate != nil {
		faults = append(faults, r.Validate(op))
	}
	for _, fault := range separate(errors.Join(faults...)) {
		summary := "Invalid " + r.Kind
		if path := pathOf(fault); path != "" {
			summary = invalidSummary(path)
		}
		op.Fail(pathOf(fault), summary, sentence(fault))
	}
}

func validateTimeouts(config shim.Value) error {
	for name, written := range config.At("timeouts").Entries() {
		if limit, err := time.ParseDuration(written.String()); written.Known() && !written.Null() && (err != nil || limit <= 0) {
			return at("timeouts."+name, fmt.Errorf("%q is not a time above zero, such as \"90s\" or \"15m\"", written.String()))
		}
	}
	return nil
}
