package lifecycle

import (
	"fmt"
	"slices"
)

// CheckRename refuses renames that form a cycle, such as two names that are swapped. Each object would wait for the next to
// give up its name. Whichever of them is planned last finds the cycle.
func (op *Operation) CheckRename() error {
	from, to := op.PriorState.At("name").AsString(), op.GetString("name")
	if from == "" || to == "" || from == to {
		return nil
	}
	key := func(name string) [3]string { return [3]string{op.resource.Kind, op.Model.UUID, name} }
	renames := &op.Meta.Planned.newNameByOld
	renames.Store(key(from), to)
	var cycle []string
	for name := from; !slices.Contains(cycle, name); {
		next, renamed := renames.Load(key(name))
		if !renamed {
			return nil
		}
		cycle, name = append(cycle, name), next.(string)
		if name == from {
			slices.Sort(cycle)
			return AttributeError("name", fmt.Errorf("the %ss %s exchange their names, but Juju does not let two of them have the "+
				"same name at once. First rename one of them to an unused name and apply, then give it its final name",
				op.resource.Kind, JoinTruncated(cycle)))
		}
	}
	return nil
}
