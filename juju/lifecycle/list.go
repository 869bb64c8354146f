package lifecycle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

// List declares a resource's list resource, for `terraform query`. The objects themselves come from the resource's importer.
type List struct {
	Description string
	// Filters are the optional attributes of the `config` block. The attribute model_uuid is added to them.
	Filters []Filter
	// AcrossModels makes model_uuid optional.
	AcrossModels bool
	// Find lists the objects in a stable order. op.Config is the `config` block, and op.Model is nil unless that names a model.
	Find func(context.Context, *Operation) ([]shim.ListResult, error)
}

// Filter is a string in the `config` block of a list. Check may be nil.
type Filter struct {
	Name, Description string
	Check             func(string) error
}

func (f Filter) attribute(required bool) shim.ListAttribute {
	attribute := shim.ListAttribute{Name: f.Name, Description: f.Description, Required: required}
	if f.Check != nil {
		attribute.Validate = func(value string) string {
			if err := f.Check(value); err != nil {
				return FormatDetail(err)
			}
			return ""
		}
	}
	return attribute
}

func (r *Resource) defineList() *shim.List {
	if r.List == nil {
		return nil
	}
	model := Filter{Name: "model_uuid", Description: "The model's UUID.", Check: requireModelUUID}
	if r.List.AcrossModels {
		model.Description += " The default is every model that the user can see."
	}
	list := &shim.List{
		Description: r.List.Description, Attributes: []shim.ListAttribute{model.attribute(!r.List.AcrossModels)}, Find: r.find,
	}
	for _, filter := range r.List.Filters {
		list.Attributes = append(list.Attributes, filter.attribute(false))
	}
	return list
}

func (r *Resource) find(ctx context.Context, meta any) (found []shim.ListResult) {
	r.run(ctx, meta, "list", func(ctx context.Context, op *Operation) error {
		err := op.useListedModel(ctx)
		if err == nil {
			found, err = r.List.Find(ctx, op)
		}
		if err != nil {
			found = nil
			op.AddError(AttributeOf(err), "Cannot list "+r.Kind+" resources", FormatDetail(err))
		}
		return nil
	})
	return found
}

func (op *Operation) useListedModel(ctx context.Context) (err error) {
	if op.Meta.Controller == nil {
		return op.Meta.whyNoController()
	}
	if uuid := op.Config.At("model_uuid").AsString(); uuid != "" {
		op.Model, err = op.Meta.Controller.Model(ctx, uuid)
	}
	return AttributeError("model_uuid", err)
}

// ListedModels returns the model that a list names, or else every model that the user can see.
func (op *Operation) ListedModels(ctx context.Context) ([]*client.Model, error) {
	if op.Model != nil {
		return []*client.Model{op.Model}, nil
	}
	return op.Meta.Controller.Models(ctx)
}

// Selects reports whether a list's filter is unset or is one of the values.
func (op *Operation) Selects(filter string, values ...string) bool {
	wanted := op.Config.At(filter).AsString()
	return wanted == "" || slices.Contains(values, wanted)
}

// Listed is the result for an object of op.Model whose ID is the model's UUID and these parts.
func (op *Operation) Listed(displayName string, parts ...string) shim.ListResult {
	return shim.ListResult{DisplayName: displayName, ID: op.Model.UUID + ":" + strings.Join(parts, ":")}
}

func requireModelUUID(uuid string) error {
	if !client.IsModelUUID(uuid) {
		return fmt.Errorf("%q is not a model's UUID; find the UUID with `juju show-model`, or with a list block for juju_model",
			uuid)
	}
	return nil
}
