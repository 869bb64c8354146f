package juju

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func init() { resources["juju_subnet"] = resourceSubnet }

func resourceSubnet() *resource {
	return &resource{
		Kind: "subnet", Name: nameAt("cidr"), InModel: true,
		Description: "Puts one of the cloud's subnets into a space. Destroying it returns the subnet to the space `alpha`. " +
			"A subnet that is already in a space other than that or the one named must be imported.\n\n" +
			"Bind an application through this resource's `space_name`, so that the space has its subnet for as long as the application exists.",
		Schema: attributes{
			"cidr":       text("A subnet that Juju has discovered, as `juju subnets` lists it.", required, replaces, canonical(canon.Subnet, canon.SubnetEqual)),
			"space_name": text("The space that holds the subnet.", required, checkedBy(canon.SpaceName)),
		},
		Validate: func(op *operation) error {
			if cidr := op.Config.At("cidr"); cidr.Blank() && !cidr.Null() {
				return at("cidr", errors.New("cidr is empty"))
			}
			return nil
		},
		Plan: planSubnet, Check: checkSubnet, Create: createSubnet, Read: readSubnet, Update: updateSubnet,
		Delete: func(ctx context.Context, op *operation) error {
			return op.model.ReleaseSubnet(ctx, op.cidr(), op.text("space_name"))
		},
		Import: importSubnet,
	}
}

func (op *operation) cidr() string {
	cidr, _ := canon.Subnet(op.text("cidr")) // validation has parsed it
	return cidr
}

// currentSpace returns the space that the subnet is in now.
func (op *operation) currentSpace(ctx context.Context) (string, error) {
	spaceOf, err := op.model.Subnets(ctx, op.cidr())
	if space, known := spaceOf[op.cidr()]; known || err != nil {
		return space, err
	}
	return "", at("cidr", fmt.Errorf("the model has no subnet %s (it has: %s). If the cloud has it, run `juju reload-spaces`",
		op.cidr(), listed(slices.Sorted(maps.Keys(spaceOf)))))
}

// planSubnet puts the subnet back into a space that is replaced. It does so in place,
// so that the subnet stays where it is if Juju refuses to remove the old space.
func planSubnet(_ context.Context, op *operation) error {
	if !op.Changes("space_name") && op.run.notes.has(fact{spaceReplaced, storedModel(op.Prior), op.text("space_name")}) {
		op.Set("id", shim.Unknown)
	}
	return nil
}

func checkSubnet(ctx context.Context, op *operation) error {
	if op.State.At("cidr").Known() {
		if _, err := op.currentSpace(ctx); err != nil {
			return err
		}
	}
	if !op.State.At("space_name").Known() || op.run.notes.has(fact{spaceCreated, "", op.text("space_name")}) {
		return nil
	}
	return op.requireSpace(ctx, "space_name")
}

func createSubnet(ctx context.Context, op *operation) error {
	wanted := op.text("space_name")
	if err := op.model.ClaimSubnet(ctx, op.cidr(), wanted); err != nil {
		return err
	}
	switch current, err := op.currentSpace(ctx); {
	case err != nil:
		return err
	case current == client.AlphaSpace:
		return op.created(op.model.MoveSubnet(ctx, op.cidr(), wanted), op.model.UUID, op.cidr())
	case current != wanted:
		return at("cidr", fmt.Errorf("it is already in space %q. %s", current, takenAdvice(op.model.UUID+":"+op.cidr())))
	}
	op.setID(op.model.UUID, op.cidr())
	return nil
}

func updateSubnet(op *operation) []step {
	return []step{on("space_name id", func(ctx context.Context) error {
		op.Keep("id")
		return op.model.MoveSubnet(ctx, op.cidr(), op.text("space_name"))
	})}
}

func readSubnet(ctx context.Context, op *operation) error {
	spaceOf, err := op.model.Subnets(ctx, op.cidr())
	if err != nil {
		return err
	}
	space, known := spaceOf[op.cidr()]
	if !known {
		return &client.NotFoundError{Kind: "subnet", Name: op.cidr()}
	}
	op.setID(op.model.UUID, op.cidr())
	op.Set("space_name", space)
	return nil
}

func importSubnet(ctx context.Context, op *operation, id string) error {
	parts, err := op.importInModel(ctx, id, "MODEL:CIDR")
	if err != nil {
		return err
	}
	cidr, err := canon.Subnet(parts[0])
	op.Set("cidr", cidr)
	return err
}
