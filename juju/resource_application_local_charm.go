package juju

import (
	"context"
	"errors"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

// local_charm is upstream's way to write a charm block with a path. Only this file tells the two apart: the rest of the
// resource sees a charm block, and the state of a local charm holds both, so that either can be written or referred to.

const (
	localCharmBase       = "local_charm.0.base"
	localCharmPathHash   = "local_charm.0.path_hash"
	localCharmOriginHash = "local_charm.0.origin_hash"
)

func localCharmSchema() *schema.Schema {
	return &schema.Schema{
		Type:     schema.TypeList,
		Optional: true,
		MaxItems: 1,
		Description: "A local charm to deploy. This block means the same as a `charm` block with `path`, and rewriting one " +
			"as the other plans no change. A different `name` replaces the application, and a different `base` sometimes " +
			"does.",
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"name": {
				Type:        schema.TypeString,
				Required:    true,
				Description: "The charm's name, which must match the name in the file's metadata.",
			},
			"path": {
				Type:             schema.TypeString,
				Required:         true,
				ValidateDiagFunc: lifecycle.ValidateNotEmpty,
				Description: "The path of the packed `.charm` file. When the file's content changes, the application is " +
					"refreshed.",
			},
			"base": {
				Type:             schema.TypeString,
				Optional:         true,
				Computed:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.Base),
				Description:      "The operating system, such as `ubuntu@24.04`.",
			},
			"path_hash": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The SHA-256 hash of the file that was last uploaded.",
			},
			"origin_hash": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The controller's hash of the uploaded charm. It is null if the controller reports none.",
			},
		}},
	}
}

func requireOneCharmBlock(config shim.Value) error {
	switch charm, local := config.At("charm"), config.At("local_charm"); {
	case charm.IsEmpty() && local.IsEmpty():
		return errors.New("a charm block or a local_charm block is required")
	// Old releases of Terraform pass a dynamic block that is not known yet as one block of unknown values.
	case len(charm.List()) > 0 && len(local.List()) > 0 && local.IsWhollyKnown():
		return lifecycle.AttributeError("local_charm", errors.New("charm and local_charm cannot both be set"))
	}
	return nil
}

// withCharmBlock returns a copy of object whose charm block is filled in from its local_charm block.
func withCharmBlock(object shim.Value) shim.Value {
	attributes, local := object.Raw().AsValueMap(), object.At("local_charm")
	blockType := attributes["charm"].Type()
	attributes["charm"] = cty.UnknownVal(blockType)
	if local.IsKnown() {
		block := map[string]cty.Value{}
		for name, ty := range blockType.ElementType().AttributeTypes() {
			block[name] = cty.NullVal(ty)
			if local.At("0").Has(name) {
				block[name] = local.At("0." + name).Raw()
			}
		}
		attributes["charm"] = cty.ListVal([]cty.Value{cty.ObjectVal(block)})
	}
	return shim.ValueOf(cty.ObjectVal(attributes))
}

// completeStoredCharm adds the charm block that upstream's state of a local charm lacks.
func completeStoredCharm(stored shim.Value) shim.Value {
	if stored.At("charm").IsEmpty() && !stored.At("local_charm").IsEmpty() {
		return withCharmBlock(stored)
	}
	return stored
}

// expandLocalCharm must come before anything reads the charm block of op.Config or op.PriorState.
func expandLocalCharm(op *lifecycle.Operation) {
	op.PriorState = completeStoredCharm(op.PriorState)
	if !op.Config.At("local_charm").IsEmpty() {
		op.Config = withCharmBlock(op.Config)
	}
}

func planCharmBlocks(ctx context.Context, op *lifecycle.Operation) error {
	expandLocalCharm(op)
	if op.Config.At("charm").IsEmpty() { // ignore_changes has swapped the configured local_charm for the state's empty one
		op.UsePrior("charm", "local_charm")
		return nil
	}
	if !op.Config.At("local_charm").IsEmpty() {
		proposeCharm(op)
	}
	if err := planCharm(ctx, op); err != nil {
		return err
	}
	return planLocalCharmBlock(op)
}

// proposeCharm plans the charm block as Terraform would if the user had written it: an attribute that the configuration leaves
// out keeps its value from the state.
func proposeCharm(op *lifecycle.Operation) {
	op.SetExactly("charm", op.Config.At("charm"))
	for _, path := range []string{charmChannel, charmRevision, charmBase, charmSeries} {
		if op.Config.At(path).IsNull() {
			op.UsePriorOrUnknown(path)
		}
	}
}

func planLocalCharmBlock(op *lifecycle.Operation) error {
	path := op.Config.At(charmPath)
	switch {
	case !op.HasChange("charm", "charm_hash"):
		op.UsePrior("local_charm")
	case path.IsEmpty():
		op.SetExactly("local_charm", []shim.Object{})
	case !path.IsKnown() && !op.Config.At("local_charm").IsEmpty() && op.Config.At("local_charm").IsKnown():
		setLocalCharm(op, shim.Unknown, shim.Unknown)
	case !path.IsKnown(): // it may turn out to be empty, and then there is no block
		op.SetExactly("local_charm", shim.Unknown)
	case !op.HasChange("charm_hash"):
		setLocalCharm(op, op.PriorState.At(localCharmPathHash), op.PriorState.At(localCharmOriginHash))
	default:
		hash, err := client.SHA256OfFile(path.AsString())
		setLocalCharm(op, hash, shim.Unknown)
		return lifecycle.AttributeError(charmPath, err)
	}
	return nil
}

func setLocalCharm(op *lifecycle.Operation, pathHash, originHash any) {
	op.SetExactly("local_charm", []shim.Object{{
		"name": op.NewState.At(charmName), "path": op.NewState.At(charmPath), "base": op.NewState.At(charmBase),
		"path_hash": pathHash, "origin_hash": originHash,
	}})
}

// isStoredArchive reports whether the file is the one that was last uploaded. Upstream's state has only its SHA-256.
func isStoredArchive(op *lifecycle.Operation, path, sha384 string) bool {
	if stored := op.PriorState.At("charm_hash").AsString(); stored != "" {
		return stored == sha384
	}
	sha256, err := client.SHA256OfFile(path)
	return err == nil && sha256 == op.PriorState.At(localCharmPathHash).AsString()
}

func readCharmBlocks(op *lifecycle.Operation, app *client.Application) {
	op.NewState = completeStoredCharm(op.NewState)
	readCharm(op, app)
	if op.GetString(charmPath) != "" {
		setLocalCharm(op, op.NewState.At(localCharmPathHash), op.NewState.At(localCharmOriginHash))
	}
}

func readOriginHash(ctx context.Context, op *lifecycle.Operation) error {
	if op.NewState.At(localCharmOriginHash).IsKnown() {
		return nil
	}
	hash, err := op.Model.CharmHash(ctx, op.GetString("name"))
	op.Set(localCharmOriginHash, hash)
	return err
}
