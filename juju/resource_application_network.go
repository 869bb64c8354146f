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
	"terraform-provider-juju/juju/shim"
)

// Terraform 0.12 and 0.13 have no optional attributes in objects, so each binding is a map.
var endpointBindings = shim.Extra{
	Name: "endpoint_bindings", Type: cty.Set(cty.Map(cty.String)),
	Description: "Binds endpoints to spaces. Each entry has a `space` and an `endpoint`; the entry without an `endpoint` is the default for the rest.",
}

func exposeBlock() *schema.Schema {
	return blockList("Opens the application's ports to the outside. An empty block opens all of them to everybody. "+
		"On Kubernetes `config` must set `"+client.ExternalHostnameOption+"`.", attributes{
		"endpoints": text("The endpoints whose ports are opened, separated by commas. The default is all.", optional),
		"spaces":    text("The spaces that may connect, separated by commas.", optional),
		"cidrs":     text("The networks that may connect, separated by commas.", optional, parsedBy(canon.CIDRs)),
	}, atMostOne)
}

func validateBindings(config shim.Value) error {
	seen := map[string]string{}
	for _, binding := range config.At("endpoint_bindings").List() {
		if !binding.Known() || binding.Null() {
			continue
		}
		for _, key := range binding.Keys() {
			if key != "endpoint" && key != "space" {
				return at("endpoint_bindings", unknownName("a binding", "key", key, []string{"endpoint", "space"}))
			}
		}
		endpoint, space := binding.Map()["endpoint"], binding.Map()["space"]
		switch other, twice := seen[endpoint]; {
		case space == "":
			return at("endpoint_bindings", errors.New("each binding needs a space"))
		case twice && other != space && endpoint == "":
			return at("endpoint_bindings", fmt.Errorf("both %q and %q are the default space", other, space))
		case twice && other != space:
			return at("endpoint_bindings", fmt.Errorf("endpoint %q is bound to both %q and %q", endpoint, other, space))
		}
		seen[endpoint] = space
	}
	return nil
}

// bindingsOf leaves out the entries that are not known yet.
func bindingsOf(entries shim.Value) canon.Bindings {
	bindings := canon.Bindings{}
	for _, entry := range entries.List() {
		if entry.Known() && !entry.Null() {
			bindings[entry.Map()["endpoint"]] = entry.Map()["space"]
		}
	}
	return bindings
}

func exposuresOf(blocks shim.Value) (rules []canon.Exposure) {
	for _, block := range blocks.List() {
		rules = append(rules, canon.Exposure{Endpoints: block.At("endpoints").String(), Spaces: block.At("spaces").String(), CIDRs: block.At("cidrs").String()})
	}
	return rules
}

func planNetwork(op *operation, live lazyApplication) {
	switch written := op.Config.At("expose"); {
	case !written.Known() && len(written.List()) == 1: // as in leaveOpen
		op.SetExactly("expose", []shim.Object{{"endpoints": shim.Unknown, "spaces": shim.Unknown, "cidrs": shim.Unknown}})
	case written.Known() && slices.EqualFunc(exposuresOf(written), exposuresOf(op.Prior.At("expose")), canon.ExposureEqual):
		op.Keep("expose")
	default:
		op.SetExactly("expose", written)
	}
	op.leaveOpen("endpoint_bindings")
	written := op.Config.At("endpoint_bindings")
	if !written.Known() {
		return
	}
	wanted := bindingsOf(written)
	same := canon.BindingsEqual(wanted, bindingsOf(op.Prior.At("endpoint_bindings")))
	if !same && op.Memory.Imported && len(wanted) > 0 {
		app, err := live()
		same = err == nil && canon.BindingsSatisfied(wanted, app.Bindings, app.Bindings[""])
	}
	if same {
		op.Keep("endpoint_bindings")
	}
}

func exposeStep(op *operation) step {
	return on("expose", func(ctx context.Context) error {
		rules := exposuresOf(op.State.At("expose"))
		if len(rules) == 0 {
			return op.model.Unexpose(ctx, op.text("name"))
		}
		return op.model.Expose(ctx, op.text("name"), rules[0])
	})
}

func readExpose(op *operation, app *client.Application) {
	if slices.EqualFunc(exposuresOf(op.State.At("expose")), app.Exposure, canon.ExposureEqual) {
		return
	}
	blocks := make([]shim.Object, len(app.Exposure))
	for i, rule := range app.Exposure {
		blocks[i] = shim.Object{"endpoints": rule.Endpoints, "spaces": rule.Spaces, "cidrs": rule.CIDRs}
	}
	op.SetExactly("expose", blocks)
}

// readBindings leaves alone an application whose plan binds nothing, and a default that the plan does not name.
func readBindings(ctx context.Context, op *operation, app *client.Application) error {
	stored, fallback := bindingsOf(op.State.At("endpoint_bindings")), app.Bindings[""]
	if !op.importing && (len(stored) == 0 || canon.BindingsSatisfied(stored, app.Bindings, fallback)) {
		return nil
	}
	modelDefault, err := op.model.DefaultSpace(ctx)
	if err != nil {
		return err
	}
	var entries []map[string]string
	if stored[""] != "" || fallback != (canon.Bindings{}).Effective("", modelDefault) {
		entries = append(entries, map[string]string{"space": app.Bindings.Effective("", modelDefault)})
	}
	for endpoint, space := range app.Bindings {
		if endpoint != "" && space != fallback {
			entries = append(entries, map[string]string{"endpoint": endpoint, "space": space})
		}
	}
	op.Set("endpoint_bindings", entries)
	return nil
}
