package lifecycle

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/shim"
)

// DataSource says what the shared code needs to know about one data source. Its fields mean what those of Resource do.
type DataSource struct {
	Kind               string
	Name               func(object shim.Value) string
	InModel            bool
	ProtocolAttributes []shim.ProtocolAttribute
}

// Define adds to an SDK data source the attributes id and timeouts and, if it is InModel, model and model_uuid.
func (d *DataSource) Define(sdk *schema.Resource) shim.Resource {
	sdk.Schema["id"] = &schema.Schema{Type: schema.TypeString, Computed: true, Description: "The ID of the object that was found."}
	if d.InModel {
		maps.Copy(sdk.Schema, modelSchema(""))
	}
	sdk.Timeouts = &schema.ResourceTimeout{Read: new(defaultReadTimeout)}
	return shim.Resource{Resource: sdk, ProtocolAttributes: d.ProtocolAttributes}
}

// Read adapts a function that fills op.NewState, which starts as the configuration, and calls SetID.
func (d *DataSource) Read(read Func) sdkFunc {
	r := &Resource{Kind: d.Kind, Name: d.Name, InModel: d.InModel}
	return func(ctx context.Context, data *schema.ResourceData, meta any) diag.Diagnostics {
		op := r.run(ctx, meta, "read", func(ctx context.Context, op *Operation) error {
			if op.Meta.Controller == nil {
				return op.Meta.whyNoController()
			}
			err := validateTimeouts(op.Config)
			if err == nil && d.InModel {
				err = op.useConfiguredModel(ctx)
			}
			if err != nil {
				return err
			}
			return read(ctx, op)
		})
		data.SetId(op.GetString("id"))
		return nil
	}
}
