package juju

import (
	"context"
	"slices"

	"terraform-provider-juju/juju/canon"
)

func init() { dataSources["juju_space"] = dataSourceSpace }

func dataSourceSpace() *dataSource {
	return &dataSource{
		Kind: "space", Name: nameAt("name"), InModel: true,
		Description: "A network space that exists, such as `alpha`, which every machine model has.",
		Schema: attributes{
			"name":    text("The space's name.", required, checkedBy(canon.SpaceName)),
			"subnets": textSet("The CIDRs of the space's subnets.", computed),
		},
		Read: readSpaceData,
	}
}

func readSpaceData(ctx context.Context, op *operation) error {
	if err := op.requireSpace(ctx, "name"); err != nil {
		return err
	}
	space, err := op.model.Space(ctx, op.text("name"))
	if err != nil {
		return err
	}
	op.setID(op.model.UUID, space.Name)
	op.SetExactly("subnets", space.CIDRs)
	return nil
}

// requireSpace fails unless the model has the space that is named at path.
func (op *operation) requireSpace(ctx context.Context, path string) error {
	name := op.text(path)
	known, err := op.model.SpaceNames(ctx, []string{name})
	if err != nil || slices.Contains(known, name) {
		return err
	}
	return at(path, unknownName("the model", "space", name, known))
}
