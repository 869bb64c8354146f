package juju

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/shim"
)

// dataSource describes one data source. Its fields mean what those of resource do.
type dataSource struct {
	Kind        string
	Name        func(object shim.Value) string
	Description string
	Schema      attributes
	InModel     bool
	// Read fills op.State, which starts as the config, and calls setID.
	Read action
}

func (s *dataSource) forSDK() *schema.Resource {
	all := maps.Clone(s.Schema)
	all["id"] = text("The ID of what was found.", computed)
	if s.InModel {
		maps.Copy(all, modelAttributes(false))
	}
	return &schema.Resource{
		Description: s.Description,
		Schema:      all,
		Timeouts:    &schema.ResourceTimeout{Read: new(defaultReadTimeout)},
		ReadWithoutTimeout: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			op := newOperation(ctx, meta, s.Kind, s.Name)
			defer op.recoverPanic()
			op.fail("read", s.read(ctx, op))
			d.SetId(op.text("id"))
			return nil
		},
	}
}

func (s *dataSource) read(ctx context.Context, op *operation) error {
	if op.run.controller == nil {
		return errSettingsUnknown
	}
	if err := validateTimeouts(op.Config); err != nil {
		return err
	}
	ctx, cancel := op.withTimeout(ctx, "read")
	defer cancel()
	if s.InModel {
		if err := op.enterWrittenModel(ctx); err != nil {
			return err
		}
	}
	return s.Read(ctx, op)
}
