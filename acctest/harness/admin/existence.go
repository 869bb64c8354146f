package admin

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/acctest/harness/terraform"
)

// finders tell, for each type of resource that shows in a model's status,
// whether the status holds the object with these attributes.
var finders = map[string]func(*params.FullStatus, terraform.Values) bool{
	"juju_model": func(*params.FullStatus, terraform.Values) bool { return true },
	"juju_application": func(status *params.FullStatus, attributes terraform.Values) bool {
		_, found := status.Applications[attributes["name"]]
		return found
	},
	"juju_offer": func(status *params.FullStatus, attributes terraform.Values) bool {
		_, found := status.Offers[attributes["name"]]
		return found
	},
	"juju_machine": func(status *params.FullStatus, attributes terraform.Values) bool {
		id := attributes["machine_id"]
		hostID, _, nested := strings.Cut(id, "/")
		host, found := status.Machines[hostID]
		if nested {
			_, found = host.Containers[id]
		}
		return found
	},
	"juju_integration": func(status *params.FullStatus, attributes terraform.Values) bool {
		id := strings.Split(attributes["id"], ":") // model, then each side's application and endpoint
		return len(id) == 5 && Related(status, id[1]+":"+id[2], id[3]+":"+id[4])
	},
}

// Related reports whether a relation joins two sides, each given as
// "application" or "application:endpoint".
func Related(status *params.FullStatus, one, other string) bool {
	return slices.ContainsFunc(status.Relations, func(relation params.RelationStatus) bool {
		has := func(side string) bool {
			return slices.ContainsFunc(relation.Endpoints, func(e params.EndpointStatus) bool {
				return side == e.ApplicationName || side == e.ApplicationName+":"+e.Name
			})
		}
		return has(one) && has(other)
	})
}

// ModelOf returns the UUID or the name of the model that a stored resource is, or is in.
func ModelOf(attributes terraform.Values) string {
	return cmp.Or(attributes["uuid"], attributes["model_uuid"], attributes["model"])
}

// Survey sorts the addresses of a state's models, applications, integrations,
// offers and machines by whether the controller has them, dying or not.
func (c *Controller) Survey(state *terraform.State) (present, absent []string, err error) {
	statuses := map[string]*params.FullStatus{}
	for _, address := range state.Addresses(func(r terraform.Resource) bool { return r.Managed && finders[r.Type] != nil }) {
		resource := state.Resources[address]
		model := ModelOf(resource.Attributes)
		if model == "" {
			return nil, nil, errors.New(address + " names no model")
		}
		status, seen := statuses[model]
		if !seen {
			if status, err = c.statusIfPresent(model); err != nil {
				return nil, nil, err
			}
			statuses[model] = status
		}
		if status != nil && finders[resource.Type](status, resource.Attributes) {
			present = append(present, address)
		} else {
			absent = append(absent, address)
		}
	}
	return present, absent, nil
}

func (c *Controller) statusIfPresent(reference string) (*params.FullStatus, error) {
	model, err := c.Model(reference)
	if errors.Is(err, ErrNoModel) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return c.Status(model.UUID)
}
