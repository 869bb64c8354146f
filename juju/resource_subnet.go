package juju

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func resourceSubnet() shim.Resource {
	r := &lifecycle.Resource{
		Kind: "subnet", Name: lifecycle.NameFrom("cidr"), InModel: true,
		InPlace: lifecycle.InPlace{Attributes: []string{"cidr"}},

		Identity: "id",
	}
	return r.Define(&schema.Resource{
		Description: "Moves one of the cloud's subnets into a space. Destroying this resource moves the subnet back to the " +
			"default space, `alpha`. If the subnet is in a space other than `alpha` or `space_name`, you must import it " +
			"first.\n\n" +
			"In an application's `endpoint_bindings`, refer to this resource's `space_name` rather than to the `juju_space`. " +
			"Terraform then keeps the subnet in the space for as long as the application exists.",

		CreateWithoutTimeout: r.Create(resourceSubnetCreate),
		ReadWithoutTimeout:   r.Read(resourceSubnetRead),
		UpdateWithoutTimeout: r.Update(resourceSubnetUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceSubnetDelete),
		Importer:             r.Importer(resourceSubnetImport),

		ValidateRawResourceConfigFuncs: r.Validate(validateSubnet),
		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan:  []lifecycle.Func{planSubnet},
			Check: checkSubnet,
		}),

		Schema: map[string]*schema.Schema{
			"cidr": {
				Type:             schema.TypeString,
				Required:         true,
				ForceNew:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.Subnet),
				StateFunc:        lifecycle.CanonicalForm(canon.Subnet),
				DiffSuppressFunc: lifecycle.SuppressEquivalent(canon.SubnetEqual),
				Description: "The CIDR of a subnet that Juju has discovered, as listed by `juju subnets`. A change replaces " +
					"the resource.",
			},
			"space_name": {
				Type:             schema.TypeString,
				Required:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(canon.SpaceName),
				Description:      "The name of the space to move the subnet into.",
			},
		},
	})
}

func resourceSubnetCreate(ctx context.Context, op *lifecycle.Operation) error {
	wanted := op.GetString("space_name")
	if err := op.Model.ClaimSubnet(ctx, subnetCIDR(op), wanted); err != nil {
		return err
	}
	switch current, err := currentSpace(ctx, op); {
	case err != nil:
		return err
	case current == client.AlphaSpace:
		return op.SetIDIfMayExist(op.Model.MoveSubnet(ctx, subnetCIDR(op), wanted), op.Model.UUID, subnetCIDR(op))
	case current != wanted:
		return lifecycle.Blocked(lifecycle.AttributeError("cidr",
			fmt.Errorf("the subnet is already in space %q. %s", current, lifecycle.ImportAdvice(op.Model.UUID+":"+subnetCIDR(op)))))
	}
	op.SetID(op.Model.UUID, subnetCIDR(op))
	return nil
}

func resourceSubnetRead(ctx context.Context, op *lifecycle.Operation) error {
	spaceOf, err := op.Model.Subnets(ctx, subnetCIDR(op))
	if err != nil {
		return err
	}
	space, known := spaceOf[subnetCIDR(op)]
	if !known {
		return &client.NotFoundError{Kind: "subnet", Name: subnetCIDR(op)}
	}
	op.SetID(op.Model.UUID, subnetCIDR(op))
	op.Set("space_name", space)
	return nil
}

// resourceSubnetUpdate also moves the subnet when the ID is unknown. planSubnet marks it so when the subnet's space is
// replaced.
func resourceSubnetUpdate() []lifecycle.Step {
	return []lifecycle.Step{lifecycle.UpdateStep(moveSubnet, "space_name", "id")}
}

func resourceSubnetDelete(ctx context.Context, op *lifecycle.Operation) error {
	return op.Model.ReleaseSubnet(ctx, subnetCIDR(op), op.GetString("space_name"))
}

func resourceSubnetImport(ctx context.Context, op *lifecycle.Operation, id string) error {
	parts, err := op.ImportInModel(ctx, id, "MODEL:CIDR")
	if err != nil {
		return err
	}
	cidr, err := canon.Subnet(parts[0])
	op.Set("cidr", cidr)
	return err
}

func validateSubnet(op *lifecycle.Operation) error {
	if cidr := op.Config.At("cidr"); cidr.IsEmpty() && !cidr.IsNull() {
		return lifecycle.AttributeError("cidr", errors.New("cidr is empty"))
	}
	return nil
}

func subnetCIDR(op *lifecycle.Operation) string {
	cidr, _ := canon.Subnet(op.GetString("cidr")) // validation has parsed it
	return cidr
}

// currentSpace returns the space that the subnet is in now.
func currentSpace(ctx context.Context, op *lifecycle.Operation) (string, error) {
	spaceOf, err := op.Model.Subnets(ctx, subnetCIDR(op))
	if space, known := spaceOf[subnetCIDR(op)]; known || err != nil {
		return space, err
	}
	return "", lifecycle.AttributeError("cidr",
		fmt.Errorf("the model has no subnet %s (it has: %s). If the cloud has it, run `juju reload-spaces`",
			subnetCIDR(op), lifecycle.JoinTruncated(slices.Sorted(maps.Keys(spaceOf)))))
}

// planSubnet puts the subnet back into a space that is replaced. It does so in place,
// so that the subnet stays where it is if Juju refuses to remove the old space.
func planSubnet(_ context.Context, op *lifecycle.Operation) error {
	if !op.HasChange("space_name") &&
		op.Meta.Planned.ReplacedSpaces.Has(lifecycle.StoredModelRef(op.PriorState), op.GetString("space_name")) {
		op.Set("id", shim.Unknown)
	}
	return nil
}

func checkSubnet(ctx context.Context, op *lifecycle.Operation) error {
	if op.NewState.At("cidr").IsWhollyKnown() {
		if _, err := currentSpace(ctx, op); err != nil {
			return err
		}
	}
	if !op.NewState.At("space_name").IsWhollyKnown() {
		return nil
	}
	err := requireSpace(ctx, op, "space_name")
	if err != nil && op.PlansToChange(ctx, op.GetString("space_name"), "space") {
		return nil
	}
	return err
}

func moveSubnet(ctx context.Context, op *lifecycle.Operation) error {
	return op.Model.MoveSubnet(ctx, subnetCIDR(op), op.GetString("space_name"))
}
