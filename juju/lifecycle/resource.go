// Package lifecycle holds what all resources and data sources share: timeouts, the model
// that an object is in, update steps, plan checks, diagnostics and the state of one run.
//
// A resource file declares a Resource and uses its methods to turn its own functions
// into the SDK's. Those functions get an Operation in place of a ResourceData.
package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

// Func is a resource's Create, Read or Delete, or one step of its plan or its update.
type Func func(context.Context, *Operation) error

// sdkFunc is the SDK's type for Create, Read, Update and Delete.
type sdkFunc = func(context.Context, *schema.ResourceData, any) diag.Diagnostics

// Resource says what the shared code needs to know about one type of resource.
type Resource struct {
	// Kind is what diagnostics call the type, such as "storage pool", and Name finds an object's name for them.
	Kind string
	Name func(object shim.Value) string
	// InModel adds the attributes model and model_uuid, and sets Operation.Model.
	InModel bool
	// UniqueName says that Create fails while another object has the name, so that no two resources have one ID.
	UniqueName bool
	// Applications, if set, names those that the object cannot outlive. It is replaced when one of them is.
	Applications func(object shim.Value) []string
	// Target is set for a type whose removal makes Juju remove other things too, and says what a stored object is in Juju.
	// Plans then list those things, and Delete must pass Operation.Removal to the client.
	Target func(stored shim.Value) client.Target
	// RecordedLoss, if set, returns the units, storage and machines that would have been removed with the object at its
	// last refresh, or nil.
	RecordedLoss func(*Operation) *client.Loss
	// IsLocal, if set, reports whether an object exists only on the machine that runs Terraform.
	IsLocal            func(object shim.Value) bool
	InPlace            InPlace
	ProtocolAttributes []shim.ProtocolAttribute
	// Identity names the attribute that is the resource's identity, if upstream gives it one. List needs that.
	Identity string
	List     *List
	// NotGenerated has the paths of attributes that only repeat another, so that an edit would have to change both.
	// Generated configuration leaves them out, along with `model`.
	NotGenerated []string

	schema               map[string]*schema.Schema
	create, read, remove Func
	steps                []Step
}

// Define adds to an SDK resource the attributes id and timeouts and, if it is InModel, model and model_uuid.
func (r *Resource) Define(sdk *schema.Resource) shim.Resource {
	r.schema = sdk.Schema
	r.mustUpdateEveryAttribute()
	sdk.Schema["id"] = &schema.Schema{
		Type: schema.TypeString, Computed: true, Description: "The ID of the resource.",
	}
	if r.InModel {
		maps.Copy(sdk.Schema, modelSchema(" Changing to another model replaces the resource."))
		r.NotGenerated = append(r.NotGenerated, "model")
	}
	sdk.Timeouts = &schema.ResourceTimeout{
		Create: new(defaultWriteTimeout), Read: new(defaultReadTimeout), Update: new(defaultWriteTimeout),
		Delete: new(defaultWriteTimeout),
	}
	if sdk.ValidateRawResourceConfigFuncs == nil {
		sdk.ValidateRawResourceConfigFuncs = r.Validate()
	}
	return shim.Resource{
		Resource: sdk, ProtocolAttributes: r.ProtocolAttributes, PlanDestroy: r.planDestroy,
		Identity: r.Identity, List: r.defineList(), NotGenerated: r.NotGenerated,
	}
}

// Create adapts a function that makes the object and calls SetID as soon as it exists or may exist.
func (r *Resource) Create(create Func) sdkFunc {
	r.create = func(ctx context.Context, op *Operation) error {
		op.recordCreatedKind()
		if r.InModel {
			if err := AwaitOthers(awaitConfiguredModel)(ctx, op); err != nil {
				return err
			}
		}
		for _, name := range r.applicationsOf(op.NewState) {
			if op.Meta.Planned.UnfinishedApplications.Has(op.Model.UUID, name) {
				return fmt.Errorf("it needs application %q, which was deployed earlier in this run but could not be fully set up. "+
					"Fix the cause given in the warning about that application, and apply again to finish both", name)
			}
		}
		return op.Meta.recreates.create(ctx, op, create)
	}
	return r.serve("create", r.create)
}

// Read adapts a function that stores what Juju has. It returns a client.NotFoundError only on proof that the object is gone.
func (r *Resource) Read(read Func) sdkFunc {
	r.read = read
	return r.serve("read", r.refresh)
}

func (r *Resource) refresh(ctx context.Context, op *Operation) error {
	err := r.inStoredModel(ctx, op, r.read)
	if client.IsNotFound(err) {
		op.ClearID()
		return nil
	}
	if err == nil && !op.dying {
		removingKey.Set(op.Request, false)
	}
	return err
}

// Update adapts the steps of an update. Between them they must name every attribute that can change in place.
func (r *Resource) Update(steps []Step) sdkFunc {
	r.steps = steps
	return r.serve("update", func(ctx context.Context, op *Operation) error {
		if inPlaceKey.Get(op.Request) {
			return r.replaceInPlace(ctx, op)
		}
		return r.inStoredModel(ctx, op, func(ctx context.Context, op *Operation) error { return op.RunSteps(ctx, steps) })
	})
}

// Delete adapts a function that removes the object and waits until it is gone.
func (r *Resource) Delete(remove Func) sdkFunc {
	r.remove = func(ctx context.Context, op *Operation) error {
		if err := op.Meta.recreates.requireSuccessor(op); err != nil {
			return err
		}
		err := op.Meta.recreates.delete(ctx, op, func(ctx context.Context, op *Operation) error {
			return r.inStoredModel(ctx, op, func(ctx context.Context, op *Operation) error {
				if err := op.completeShownLoss(ctx); err != nil {
					return err
				}
				return remove(ctx, op)
			})
		})
		switch {
		case err == nil, client.IsNotFound(err):
			return nil
		case isWrongController(err), isStoppedByGuard(err): // nothing was removed, so skip_failed_deletion does not apply
		case op.Meta.SkipFailedDeletion && !errors.Is(ctx.Err(), context.Canceled):
			op.AddWarning("", "Could not delete "+op.Subject(),
				FormatDetail(err)+"\n\nBecause skip_failed_deletion is set, it has been removed from the Terraform state anyway. "+
					"If it still exists in Juju, remove it with the Juju CLI.")
			return nil
		}
		if mayHaveStarted := !r.InModel || op.Model != nil; mayHaveStarted && client.IsUnanswered(err) {
			removingKey.Set(op.Request, true)
		}
		return err
	}
	return r.serve("delete", r.remove)
}

// Importer adapts a function that parses an import ID and stores what Read needs to find the object.
func (r *Resource) Importer(parseID func(ctx context.Context, op *Operation, id string) error) *schema.ResourceImporter {
	return &schema.ResourceImporter{StateContext: func(ctx context.Context, d *schema.ResourceData,
		meta any) ([]*schema.ResourceData, error) {
		r.run(ctx, meta, "import", func(ctx context.Context, op *Operation) error {
			if op.Meta.Controller == nil {
				return op.Meta.whyNoController()
			}
			op.Importing = true
			importedKey.Set(op.Request, true)
			err := parseID(ctx, op, d.Id())
			if err == nil {
				err = r.inStoredModel(ctx, op, r.read)
				op.recordController()
			}
			if op.Listing && client.IsNotFound(err) { // it has gone since it was listed
				op.ClearID()
				return nil
			}
			return err
		})
		return []*schema.ResourceData{d}, nil
	}}
}

// Validate adapts functions that find faults across the attributes of op.Config. Any value there may be unknown.
func (r *Resource) Validate(validators ...func(*Operation) error) []schema.ValidateRawResourceConfigFunc {
	validate := func(ctx context.Context, _ schema.ValidateResourceConfigFuncRequest,
		_ *schema.ValidateResourceConfigFuncResponse) {
		op := r.newOperation(ctx, nil)
		defer op.recoverPanic()
		faults := []error{validateTimeouts(op.Config)}
		if r.InModel {
			faults = append(faults, requireModel(op.Config))
		}
		for _, validator := range validators {
			faults = append(faults, validator(op))
		}
		for _, fault := range splitErrors(errors.Join(faults...)) {
			summary := "Invalid " + r.Kind
			if path := AttributeOf(fault); path != "" {
				summary = invalidValueSummary(path)
			}
			op.AddError(AttributeOf(fault), summary, FormatDetail(fault))
		}
	}
	return []schema.ValidateRawResourceConfigFunc{validate}
}

// serve adapts a function to the SDK's signature. The SDK is told only the ID: attributes and diagnostics go through the shim.
func (r *Resource) serve(verb string, do Func) sdkFunc {
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		op := r.run(ctx, meta, verb, func(ctx context.Context, op *Operation) (err error) {
			defer op.forgetPlan()
			if verb == "update" {
				// The steps count as not done from here on, so that no failure can store the plan as applied.
				op.pendingSteps = r.steps
				defer func() { op.SetIfUnknown("id", op.PriorState.At("id")) }()
			}
			switch {
			case op.Meta.Controller == nil && op.Meta.SettingsError == nil && verb == "read":
				op.Meta.refreshed.Add(op.identity(op.GetString("id")))
				return nil
			case op.Meta.Controller == nil:
				return op.Meta.whyNoController()
			case verb == "read":
				err = do(ctx, op)
				op.Meta.refreshed.Add(op.identity(op.GetString("id")))
			default:
				err = op.Meta.activity.track(do)(ctx, op)
			}
			if err == nil || verb == "create" {
				op.recordController()
			}
			return err
		})
		d.SetId(op.GetString("id"))
		return nil
	}
}

// run calls do under the object's timeout, and reports its error or its panic.
func (r *Resource) run(ctx context.Context, meta any, verb string, do Func) (op *Operation) {
	op = r.newOperation(ctx, meta)
	defer op.recoverPanic()
	defer op.revertPendingSteps()
	ctx, cancel := op.withTimeout(ctx, verb)
	defer cancel()
	op.ReportError(verb, do(ctx, op))
	return op
}

// forgetPlan keeps out of the state what a plan passed to its apply.
func (op *Operation) forgetPlan() {
	shownLossKey.Set(op.Request, shownLoss{})
	announcedKey.Set(op.Request, false)
}

// inStoredModel calls do once it is sure of the controller and, if the type is InModel, has found the model.
func (r *Resource) inStoredModel(ctx context.Context, op *Operation, do Func) error {
	if err := op.verifyController(ctx); err != nil {
		return err
	}
	if r.InModel {
		object := op.PriorState
		if op.Importing {
			object = op.NewState
		}
		if err := op.UseModel(ctx, StoredModelRef(object)); err != nil {
			return err
		}
	}
	return do(ctx, op)
}

func (r *Resource) applicationsOf(object shim.Value) []string {
	if r.Applications == nil {
		return nil
	}
	return r.Applications(object)
}
