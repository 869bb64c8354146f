package juju

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

// Terraform 0.12 and 0.13 have no optional attributes in objects, so each binding is a map.
var endpointBindings = shim.ProtocolAttribute{
	Name: "endpoint_bindings", Type: cty.Set(cty.Map(cty.String)), Optional: true,
	Description: "Binds the application's endpoints to spaces, such as `[{ space = \"internal\" }, { endpoint = \"website\", " +
		"space = \"public\" }]`. The entry without an `endpoint` sets the default space for all other endpoints.",
}

func exposeSchema() *schema.Schema {
	return &schema.Schema{
		Type:     schema.TypeList,
		Optional: true,
		MaxItems: 1,
		Description: "Exposes the application, as `juju expose` does, so that its open ports can be reached from outside. An " +
			"empty block exposes all endpoints to every address. " +
			"On Kubernetes before Juju 4, `config` must set `" + client.ExternalHostnameOption + "`.",
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"endpoints": {
				Type:        schema.TypeString,
				Optional:    true,
				Description: "The endpoints to expose, separated by commas. The default is all endpoints.",
			},
			"spaces": {
				Type:        schema.TypeString,
				Optional:    true,
				Description: "The spaces that may connect, separated by commas.",
			},
			"cidrs": {
				Type:             schema.TypeString,
				Optional:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.CIDRs),
				Description:      "The CIDRs that may connect, separated by commas, such as `10.0.0.0/24,192.0.2.0/24`.",
			},
		}},
	}
}

func validateBindings(op *lifecycle.Operation) error {
	seen := map[string]string{}
	for _, binding := range op.Config.At("endpoint_bindings").List() {
		if !binding.IsWhollyKnown() || binding.IsNull() {
			continue
		}
		for _, key := range binding.Keys() {
			if key != "endpoint" && key != "space" {
				return lifecycle.AttributeError("endpoint_bindings",
					lifecycle.UnknownNameError("a binding", "key", key, []string{"endpoint", "space"}))
			}
		}
		endpoint, space := binding.Map()["endpoint"], binding.Map()["space"]
		switch other, twice := seen[endpoint]; {
		case space == "":
			return lifecycle.AttributeError("endpoint_bindings", errors.New("each binding needs a space"))
		case twice && other != space && endpoint == "":
			return lifecycle.AttributeError("endpoint_bindings", fmt.Errorf("both %q and %q are given as the default space; "+
				"only one entry can leave out endpoint", other, space))
		case twice && other != space:
			return lifecycle.AttributeError("endpoint_bindings",
				fmt.Errorf("endpoint %q is bound to both %q and %q", endpoint, other, space))
		}
		seen[endpoint] = space
	}
	return nil
}

// bindingsOf leaves out the entries that are not known yet.
func bindingsOf(entries shim.Value) canon.Bindings {
	bindings := canon.Bindings{}
	for _, entry := range entries.List() {
		if entry.IsSet() {
			bindings[entry.Map()["endpoint"]] = entry.Map()["space"]
		}
	}
	return bindings
}

func exposuresOf(blocks shim.Value) (rules []canon.Exposure) {
	for _, block := range blocks.List() {
		rules = append(rules, canon.Exposure{
			Endpoints: block.At("endpoints").AsString(), Spaces: block.At("spaces").AsString(), CIDRs: block.At("cidrs").AsString(),
		})
	}
	return rules
}

func planExpose(_ context.Context, op *lifecycle.Operation) error {
	switch configured := op.Config.At("expose"); {
	case op.PriorState.IsNull():
	case !configured.IsWhollyKnown() && len(configured.List()) == 1: // for the reason that MarkUnknownIfPartly gives
		op.SetExactly("expose", []shim.Object{{"endpoints": shim.Unknown, "spaces": shim.Unknown, "cidrs": shim.Unknown}})
	case configured.IsWhollyKnown() &&
		slices.EqualFunc(exposuresOf(configured), exposuresOf(op.PriorState.At("expose")), canon.ExposureEqual):
		op.UsePrior("expose")
	default:
		op.SetExactly("expose", configured)
	}
	return nil
}

func planBindings(ctx context.Context, op *lifecycle.Operation) error {
	configured := op.Config.At("endpoint_bindings")
	if entries := configured.List(); len(entries) > 0 {
		op.SetExactly("endpoint_bindings", withEndpointKey(entries))
	}
	if op.PriorState.IsNull() {
		return nil
	}
	op.MarkUnknownIfPartly("endpoint_bindings")
	if !configured.IsWhollyKnown() {
		return nil
	}
	wanted := bindingsOf(configured)
	same := canon.BindingsEqual(wanted, bindingsOf(op.PriorState.At("endpoint_bindings")))
	if !same && op.Imported() && len(wanted) > 0 { // an import stores only the bindings that differ from the default
		app, err := readPriorApplication(ctx, op)
		same = err == nil && canon.BindingsSatisfied(wanted, app.Bindings, app.Bindings[""])
	}
	if same {
		op.UsePrior("endpoint_bindings")
	}
	return nil
}

// withEndpointKey gives the default entry a null endpoint. Upstream's entries are objects, so outputs read that key from each.
func withEndpointKey(entries []shim.Value) (completed []any) {
	for _, entry := range entries {
		if !entry.IsKnown() || entry.IsNull() {
			completed = append(completed, entry)
			continue
		}
		binding := map[string]any{"endpoint": nil}
		for key, value := range entry.Entries() {
			binding[key] = value
		}
		completed = append(completed, binding)
	}
	return completed
}

func updateBindings(ctx context.Context, op *lifecycle.Operation) error {
	return op.Model.Bind(ctx, op.GetString("name"), bindingsOf(op.NewState.At("endpoint_bindings")))
}

func updateExpose(ctx context.Context, op *lifecycle.Operation) error {
	rules := exposuresOf(op.NewState.At("expose"))
	if len(rules) == 0 {
		return op.Model.Unexpose(ctx, op.GetString("name"))
	}
	return op.Model.Expose(ctx, op.GetString("name"), rules[0])
}

func readExpose(op *lifecycle.Operation, app *client.Application) {
	if slices.EqualFunc(exposuresOf(op.NewState.At("expose")), app.Exposure, canon.ExposureEqual) {
		return
	}
	blocks := make([]shim.Object, len(app.Exposure))
	for i, rule := range app.Exposure {
		blocks[i] = shim.Object{"endpoints": rule.Endpoints, "spaces": rule.Spaces, "cidrs": rule.CIDRs}
	}
	op.SetExactly("expose", blocks)
}

// readBindings leaves alone an application whose configuration binds nothing, and a default space that it does not name.
func readBindings(ctx context.Context, op *lifecycle.Operation, app *client.Application) error {
	stored, fallback := bindingsOf(op.NewState.At("endpoint_bindings")), app.Bindings[""]
	if !op.Importing && (len(stored) == 0 || canon.BindingsSatisfied(stored, app.Bindings, fallback)) {
		return nil
	}
	modelDefault, err := op.Model.DefaultSpace(ctx)
	if err != nil {
		return err
	}
	var entries []map[string]any
	if stored[""] != "" || fallback != (canon.Bindings{}).Effective("", modelDefault) {
		entries = append(entries, map[string]any{"endpoint": nil, "space": app.Bindings.Effective("", modelDefault)})
	}
	for endpoint, space := range app.Bindings {
		if endpoint != "" && space != fallback {
			entries = append(entries, map[string]any{"endpoint": endpoint, "space": space})
		}
	}
	op.Set("endpoint_bindings", entries)
	return nil
}
