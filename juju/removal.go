package juju

import (
	"fmt"

	"terraform-provider-juju/juju/client"
)

// removalAttributes are the settings of a resource's Delete.
func removalAttributes(kind string) attributes {
	return attributes{
		"keep_storage": boolean("Keeps the storage when the "+kind+" is removed, in place of destroying it. Apply this before the removal.", optional),
		"force_destroy": boolean("Removes the "+kind+" even if a unit is in error or does not answer. "+
			"This can leave things behind in the cloud. Apply this before the removal.", optional),
		"force_no_wait": boolean("With `force_destroy`, does not give each step of the removal its time first.", optional),
	}
}

func (op *operation) removal() client.Removal {
	return client.Removal{
		KeepStorage: op.State.At("keep_storage").Bool(),
		Force:       op.State.At("force_destroy").Bool(),
		NoWait:      op.State.At("force_no_wait").Bool(),
	}
}

// adviseForce adds the way on to the error of a removal that timed out.
func (op *operation) adviseForce(err error) error {
	if !client.IsUnanswered(err) || op.removal().Force {
		return err
	}
	return fmt.Errorf("%w. If a unit is stuck, resolve its error, or apply `force_destroy = true` and destroy again", err)
}
