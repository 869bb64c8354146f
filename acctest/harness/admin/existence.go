package admin

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/juju/juju/api"
	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/acctest/harness/terraform"
)

// errNothingToCheck is a finder's answer for a resource whose destruction is not meant to change the controller.
var errNothingToCheck = errors.New("nothing to check")

// object is a stored resource, with what a finder needs to look for it.
type object struct {
	attributes terraform.Values
	controller *Controller
	// user is who the provider logs in as.
	user string
	// conn leads to the object's model if it is in one, and otherwise to the controller.
	conn api.Connection
	// owner and status are those of the object's model.
	owner  string
	status *params.FullStatus
}

// finder tells whether the controller has the object of a resource.
type finder struct {
	// inModel is set for an object that goes with its model. find is then called only while the model exists.
	inModel bool
	find    func(object) (bool, error)
}

// finders has every type of resource that a state may hold.
var finders = map[string]finder{
	"juju_access_model":     {inModel: true, find: findModelAccess},
	"juju_access_offer":     {find: findOfferAccess},
	"juju_access_secret":    {inModel: true, find: findSecretAccess},
	"juju_application":      {inModel: true, find: findApplication},
	"juju_cloud":            {find: findCloud},
	"juju_credential":       {find: findCredential},
	"juju_integration":      {inModel: true, find: findIntegration},
	"juju_kubernetes_cloud": {find: findCloud},
	"juju_machine":          {inModel: true, find: findMachine},
	"juju_model":            {inModel: true, find: func(object) (bool, error) { return true, nil }},
	"juju_model_defaults":   {find: findModelDefaults},
	"juju_offer":            {inModel: true, find: findOffer},
	"juju_open_ports":       {inModel: true, find: findOpenPorts},
	"juju_secret":           {inModel: true, find: findSecret},
	"juju_secret_backend":   {find: findSecretBackend},
	"juju_space":            {inModel: true, find: findSpace},
	"juju_ssh_key":          {inModel: true, find: findSSHKey},
	"juju_storage_pool":     {inModel: true, find: findStoragePool},
	"juju_subnet":           {inModel: true, find: findSubnet},
	"juju_user":             {find: findUser},

	// An action that has run cannot be undone, a wait makes nothing, and terraform_data is Terraform's own.
	"juju_action":    {find: findNothing},
	"juju_wait":      {find: findNothing},
	"terraform_data": {find: findNothing},
}

func findNothing(object) (bool, error) { return false, errNothingToCheck }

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

// Survey is SurveyFor a state that this account applied.
func (c *Controller) Survey(state *terraform.State) (present, absent []string, err error) {
	return c.SurveyFor(c.Account.Username, state)
}

// SurveyFor sorts the addresses of the resources that a user applied by whether the controller has their
// objects, dying or not. One that leaves nothing to check is in neither list, and an unknown type is an error.
func (c *Controller) SurveyFor(user string, state *terraform.State) (present, absent []string, err error) {
	s := &survey{controller: c, user: user, models: map[string]*object{}}
	for _, address := range state.Managed() {
		switch found, err := s.find(state.Resources[address]); {
		case errors.Is(err, errNothingToCheck):
		case err != nil:
			return nil, nil, fmt.Errorf("looking for %s on the controller: %w", address, err)
		case found:
			present = append(present, address)
		default:
			absent = append(absent, address)
		}
	}
	return present, absent, nil
}

type survey struct {
	controller *Controller
	user       string
	// models holds what the objects of each model share, and nil for a model that has gone.
	models map[string]*object
}

func (s *survey) find(resource terraform.Resource) (found bool, err error) {
	finder, known := finders[resource.Type]
	if !known {
		return false, fmt.Errorf("the type %s is not among the finders in acctest/harness/admin", resource.Type)
	}
	var o object
	if finder.inModel {
		model, err := s.model(ModelOf(resource.Attributes))
		if model == nil {
			return false, err
		}
		o = *model
	} else if o.conn, err = s.controller.Connect(""); err != nil {
		return false, err
	}
	o.attributes, o.controller, o.user = resource.Attributes, s.controller, s.user
	return finder.find(o)
}

func (s *survey) model(reference string) (*object, error) {
	if reference == "" {
		return nil, errors.New("it names no model")
	}
	if shared, seen := s.models[reference]; seen {
		return shared, nil
	}
	model, err := s.controller.Model(reference)
	if errors.Is(err, ErrNoModel) {
		s.models[reference] = nil
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	shared := &object{owner: model.Owner}
	if shared.conn, err = s.controller.Connect(model.UUID); err != nil {
		return nil, err
	}
	if shared.status, err = s.controller.Status(model.UUID); err != nil {
		return nil, err
	}
	s.models[reference] = shared
	return shared, nil
}

// hasUser reports whether a list names a user. Juju ignores case, and the domain "local".
func hasUser(users []string, name string) bool {
	key := func(user string) string { return strings.TrimSuffix(strings.ToLower(user), "@local") }
	return slices.ContainsFunc(users, func(user string) bool { return key(user) == key(name) })
}
