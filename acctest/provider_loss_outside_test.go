package acctest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/juju/juju/api/client/application"
	secretsapi "github.com/juju/juju/api/client/secrets"
	"github.com/juju/juju/core/crossmodel"
	"github.com/juju/juju/core/instance"

	"terraform-provider-juju/acctest/harness"
)

const (
	// guestPrefix starts the name of each application that is deployed outside Terraform.
	guestPrefix = "guest"
	maxGuests   = 3
	// outsideConsumer is the application, in a model that Terraform does not manage, that consumes offers.
	outsideConsumer = "outsider"
)

// outsider changes an estate's controller behind Terraform's back.
type outsider struct {
	*estateEditor
	tf *harness.Test
	// model is the present name of juju_model.this, and present is what the controller has.
	model   string
	present harness.Inventory
}

func outsideModel(tf *harness.Test) string { return tf.Name("outside") }

// change makes one change, and describes it. Each kind of change returns "" if it finds nothing to change.
func (o outsider) change() string {
	if o.onlyPods {
		return o.addPod()
	}
	kinds := []func() string{
		o.addUnit, o.addUnit, o.addUnit, o.removeUnit, o.removeUnit, o.deployGuest, o.deployGuest, o.relateGuest,
		o.removeGuest, o.removeIdleMachine, o.grantSecret, o.consumeOffer, o.stopConsuming,
	}
	for {
		if text := oneOf(o.random, kinds)(); text != "" {
			return text
		}
	}
}

// choose returns the name of an object of the machine model that fits, or "" if none does.
func (o outsider) choose(kind harness.Kind, fits func(name string, details harness.Details) bool) string {
	names := slices.DeleteFunc(o.present.Names(o.model, kind), func(name string) bool {
		return !fits(name, o.present[harness.Object{Model: o.model, Kind: kind, Name: name}])
	})
	if len(names) == 0 {
		return ""
	}
	return oneOf(o.random, names)
}

// principalUnit returns a unit that has a machine of its own, and its application.
func (o outsider) principalUnit() (unit, app string) {
	unit = o.choose(harness.UnitKind, func(_ string, details harness.Details) bool { return details.Machine != "" })
	app, _, _ = strings.Cut(unit, "/")
	return unit, app
}

// placement puts a unit on a machine that exists, in a new container there, or wherever Juju likes.
func (o outsider) placement() []*instance.Placement {
	machine := o.choose(harness.MachineKind, func(id string, _ harness.Details) bool { return !strings.Contains(id, "/") })
	if machine == "" || o.oneIn(3) {
		return nil
	}
	scope := oneOf(o.random, []string{instance.MachineScope, instance.MachineScope, "lxd"})
	if !o.hasContainers {
		scope = instance.MachineScope
	}
	return []*instance.Placement{{Scope: scope, Directive: machine}}
}

func (o outsider) applicationClient() *application.Client {
	return application.NewClient(o.tf.Juju.Conn(o.model))
}

func (o outsider) addUnit() string {
	_, app := o.principalUnit()
	if app == "" {
		return ""
	}
	units, err := o.applicationClient().AddUnits(application.AddUnitsParams{ApplicationName: app, NumUnits: 1})
	o.tf.Must(err)
	return "add the unit " + units[0]
}

func (o outsider) addPod() string {
	app := o.choose(harness.ApplicationKind, func(string, harness.Details) bool { return true })
	if app == "" {
		return ""
	}
	o.tf.Juju.Scale(o.model, app, len(o.tf.Juju.Units(o.model, app))+1)
	return "add a pod to " + app
}

func (o outsider) removeUnit() string {
	unit, _ := o.principalUnit()
	if unit == "" {
		return ""
	}
	results, err := o.applicationClient().DestroyUnits(application.DestroyUnitsParams{Units: []string{unit}, DestroyStorage: true})
	o.tf.Must(err)
	if results[0].Error != nil {
		o.tf.Must(results[0].Error)
	}
	return "remove the unit " + unit
}

func isGuest(name string, _ harness.Details) bool { return strings.HasPrefix(name, guestPrefix) }

// deploy deploys a guest and returns its name, or "" if the model has enough of them.
func (o outsider) deploy(charm string, units int, placement []*instance.Placement) string {
	guests := slices.DeleteFunc(o.present.Names(o.model, harness.ApplicationKind), func(name string) bool {
		return !strings.HasPrefix(name, guestPrefix)
	})
	if len(guests) >= maxGuests {
		return ""
	}
	name := o.newName(guestPrefix)
	o.tf.Juju.DeployUnits(o.model, name, charm, units, placement...)
	return name
}

func (o outsider) deployGuest() string {
	charm, placement := oneOf(o.random, estatePlacedCharms), o.placement()
	name := o.deploy(charm, 1, placement)
	if name == "" {
		return ""
	}
	return fmt.Sprintf("deploy %s as %s at %v", charm, name, placement)
}

func (o outsider) relateGuest() string {
	_, host := o.principalUnit()
	if host == "" {
		return ""
	}
	name := o.deploy("logger", 0, nil)
	if name == "" {
		return ""
	}
	o.tf.Juju.Relate(o.model, host+":juju-info", name+":host")
	return fmt.Sprintf("deploy logger as %s and integrate it with %s", name, host)
}

func (o outsider) removeGuest() string {
	name := o.choose(harness.ApplicationKind, isGuest)
	if name == "" {
		return ""
	}
	o.tf.Juju.RemoveApplication(o.model, name)
	return "remove the application " + name
}

func (o outsider) removeIdleMachine() string {
	id := o.choose(harness.MachineKind, func(id string, _ harness.Details) bool {
		return !slices.ContainsFunc(o.present.Objects(), func(object harness.Object) bool {
			isContainer := object.Kind == harness.MachineKind && strings.HasPrefix(object.Name, id+"/")
			return object.Model == o.model && (isContainer || o.present[object].Machine == id)
		})
	})
	if id == "" {
		return ""
	}
	o.tf.Juju.StartRemovingMachine(o.model, id)
	return "remove the idle machine " + id
}

func (o outsider) grantSecret() string {
	_, app := o.principalUnit()
	if app == "" || !o.hasSecrets {
		return ""
	}
	client, name := secretsapi.NewClient(o.tf.Juju.Conn(o.model)), o.newName("secret")
	_, err := client.CreateSecret(name, "", map[string]string{"token": "eA=="})
	o.tf.Must(err)
	errs, err := client.GrantSecret(nil, name, []string{app})
	o.tf.Must(errors.Join(append(errs, err)...))
	return fmt.Sprintf("add %s and grant it to %s", name, app)
}

// consumeOffer keeps to one consumer at a time: a run that such a consumer stops takes many seconds.
func (o outsider) consumeOffer() string {
	name := o.choose(harness.OfferKind, func(string, harness.Details) bool { return true })
	if name == "" || len(o.present.Names(outsideModel(o.tf), harness.IntegrationKind)) > 0 {
		return ""
	}
	url := o.present[harness.Object{Model: o.model, Kind: harness.OfferKind, Name: name}].OfferURL
	o.tf.Juju.Relate(outsideModel(o.tf), outsideConsumer, o.tf.Juju.Consume(outsideModel(o.tf), url, o.newName("remote")))
	return "consume the offer " + name
}

func (o outsider) stopConsuming() string {
	integrations := o.present.Names(outsideModel(o.tf), harness.IntegrationKind)
	if len(integrations) == 0 {
		return ""
	}
	provider, requirer, _ := strings.Cut(integrations[0], " ")
	o.tf.Juju.RemoveRelation(outsideModel(o.tf), provider, requirer)
	if o.tf.Juju.HasRealAgents() && o.model != "" { // Nothing in status shows that the news is on its way.
		outside := o.tf.Juju.UUID(outsideModel(o.tf))
		o.tf.Juju.Eventually("the offer has lost that consumer", func() bool {
			for _, offer := range o.tf.Juju.Offers(o.model) {
				if slices.ContainsFunc(offer.Connections, func(c crossmodel.OfferConnection) bool { return c.SourceModelUUID == outside }) {
					return false
				}
			}
			return true
		})
	}
	return "stop consuming " + provider
}
